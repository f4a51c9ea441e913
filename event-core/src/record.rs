//! Recordings: a header, then each frame's packet under a checksum.

mod difference;
mod error;
mod file;
mod framing;
mod recorder;
mod replay;
pub(crate) mod value;

pub use error::{Mismatch, RecordingError};
pub use recorder::Recorder;
pub use replay::Replay;

/// Reads recordings without the game's types.
#[doc(hidden)]
pub mod inspect {
    pub use super::difference::{Difference, first_difference};
    pub use super::file::{FrameReader, MAGIC};
    pub use super::value::{Value, ValueReader};
    pub use crate::encoding::printable::{Printable, is_hazard};
    pub use crate::packet::blocks::{Block, blocks};
    pub use crate::schema::MAX_SCHEMA_BYTES;
}
