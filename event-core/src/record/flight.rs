//! Keeps the last stretch of a game in memory.

mod recorder;
pub mod tape;

pub use recorder::FlightRecorder;
