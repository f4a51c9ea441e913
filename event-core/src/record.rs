//! Recordings: a header, then each frame's events under a checksum.

mod capture;
mod error;
mod file;
mod flight;
mod frame_check;
pub mod inspect;
mod mismatch;
mod recorder;
mod replay;
pub(crate) mod value;
mod verifier;

pub use error::RecordingError;
pub use file::Checkpoint;
pub use flight::FlightRecorder;
pub use mismatch::Mismatch;
pub use recorder::Recorder;
pub use replay::Replay;
