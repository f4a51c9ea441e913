//! The bytes of a recording, as `docs/formats.md` specifies them. Nothing here knows a registry.

mod entry;
mod framing;
mod header;
mod index;
mod reader;
mod seek;
mod source;
mod writer;

pub use entry::{Checkpoint, CheckpointKind, Entry};
pub use framing::{Format, MAX_REASON_BYTES, MAX_STATE_BYTES, PREFIX_LEN, RecordKind};
pub use header::{FIRST_GUESS_KEY, Header, is_recording};
pub use index::Bookmark;
pub use reader::FileReader;
pub use writer::{FileWriter, check_len, check_packet_len};
#[cfg(feature = "runner")]
pub use {framing::MAX_SAVE_BYTES, index::MAX_FRAME};
