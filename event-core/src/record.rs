//! Recordings: a header, then each frame's events under a checksum.

mod capture;
pub(crate) mod comparison;
mod error;
pub(crate) mod feed;
pub(crate) mod file;
pub(crate) mod flight;
mod frame_check;
mod recorder;
mod replay;
pub(crate) mod sink;
mod verifier;

pub use error::RecordingError;
pub use file::{Checkpoint, CheckpointKind};
pub use flight::FlightRecorder;
pub use recorder::Recorder;
pub use replay::Replay;
