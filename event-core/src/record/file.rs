//! The bytes of a recording, as `docs/formats.md` specifies them. Nothing here knows a registry.

mod framing;
mod header;
mod index;
mod reader;
mod seek;
mod source;
mod writer;

pub use framing::{Format, MAX_REASON_BYTES, PREFIX_LEN, RecordKind};
pub use header::{Header, is_recording};
pub use index::Bookmark;
pub use reader::{Checkpoint, Entry, FileReader};
pub use writer::{FileWriter, check_state_len};
