mod damage;
mod formats;
mod kinds;
mod patches;
mod refusals;
mod renames;
mod sample;
mod transient;
