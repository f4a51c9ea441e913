//! Recordings: a header, then each frame's packet under a checksum.

pub mod difference;
mod error;
pub mod file;
mod framing;
mod recorder;
mod replay;
pub mod value;

pub use error::{Mismatch, RecordingError};
pub use recorder::Recorder;
pub use replay::Replay;
