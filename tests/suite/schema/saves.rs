mod damage;
mod formats;
mod kinds;
mod patches;
mod refusals;
mod sample;
mod transient;
