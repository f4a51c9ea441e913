#![doc = include_str!("../README.md")]

mod crew;
mod determinism;
mod dice;
mod engine;
mod error;
mod explore;
mod failure;
mod fault;
mod game;
mod panics;
mod play;
mod playtest;
mod progress;
mod recording;
mod report;
mod seat;
mod shapes;
mod shrink;
mod story;
mod sync;

pub use error::PlaytestError;
pub use failure::{Failure, Shrinking};
/// The generator that a [bot](Playtest::bot) draws from.
pub use fastrand::Rng;
pub use playtest::Playtest;
pub use report::Report;
