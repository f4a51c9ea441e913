//! The terminal viewer. `keys` change the `model`, which `draw` shows. All of `read` runs on other
//! threads, so no key waits for a file.

mod axis;
mod draw;
mod follow;
mod keys;
mod model;
mod read;
mod selection;
mod terminal;
#[cfg(test)]
mod tests;
mod threads;

pub use terminal::run;
