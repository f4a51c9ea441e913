//! Reads and writes the bytes of a recording, as `docs/formats.md` specifies them. Nothing here knows a
//! registry.
//!
//! A file is a `header`, then a series of records, and last an *end mark*. `framing` defines the bytes and
//! the checksum of a record, and `index` the records that let a reader seek. `writer` writes a file. To read
//! one, `source` takes single records from a stream, `reader` groups them into the frames and checkpoints of
//! `entry`, and `seek` moves that reader to another place.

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
