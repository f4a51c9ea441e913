#![doc = include_str!("../README.md")]

mod callers;
mod child;
mod crew;
mod determinism;
mod dice;
mod engine;
mod error;
mod explore;
mod failure;
mod fault;
mod folder;
mod game;
mod kept;
mod panics;
mod play;
mod playtest;
mod progress;
mod pulse;
mod reading;
mod recording;
mod replay;
mod report;
mod seat;
mod session;
mod shapes;
mod shrink;
mod story;
mod threads;

pub use error::PlaytestError;
pub use failure::{Failure, Shrinking};
/// The random number generator that a [bot](Playtest::bot) is given.
pub use fastrand::Rng;
pub use playtest::Playtest;
pub use report::{InputCounts, Report};
