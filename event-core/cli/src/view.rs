//! `eventlog view`: the terminal viewer, which shows one recording or two side by side.
//!
//! `terminal` runs the main loop. A key press goes to `keys`, which changes the `model`, and `draw`
//! renders the model. `axis`, `follow` and `selection` are parts of the model. Once the files are open,
//! `read` reads them on other threads, which `threads` starts, so a key press never waits long for a
//! file.
//!
//! A *side* is one of the two files, and arrays of two are indexed by side. A *kind* is an event type,
//! or a variant of an enum (see `crate::kinds`). The screen has two panes: the *timeline*, with a row
//! of bars for each kind, and below it the events of the chosen frame.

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
