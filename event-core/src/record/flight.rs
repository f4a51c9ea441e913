//! Keeps a game's most recent frames in memory. `tape` is the ring buffer that holds them, which a runner
//! uses too, and `recorder` has the public `FlightRecorder`.

mod recorder;
pub mod tape;

pub use recorder::FlightRecorder;
