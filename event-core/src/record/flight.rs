//! Keeps the last stretch of a game in memory.

mod recorder;
mod tape;

pub use recorder::FlightRecorder;
