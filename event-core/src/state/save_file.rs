//! The bytes of a runner's save, and of its checkpoints in a file. `docs/formats.md` specifies them.

use super::compression::{Effort, compress, decompress};
use crate::encoding::error::{CodecError, Result};
use crate::record::file::{MAX_SAVE_BYTES, MAX_STATE_BYTES, check_len, is_recording};

const MAGIC: [u8; 8] = *b"\x89EVSAV\r\n";
const FORMAT: u32 = 2;

pub struct Unpacked {
    /// The number of the frame that comes next. Format 1 has none.
    pub frame: Option<u64>,
    pub contents: Vec<u8>,
}

/// The bytes of a save of the game before `frame`.
pub fn pack_save(frame: u64, contents: &[u8]) -> Vec<u8> {
    pack(frame, contents, Effort::Full)
}

/// The bytes of a checkpoint in a file. They have the form of a save, but are compressed more quickly.
pub fn pack_checkpoint(frame: u64, contents: &[u8]) -> Vec<u8> {
    pack(frame, contents, Effort::Quick)
}

fn pack(frame: u64, contents: &[u8], effort: Effort) -> Vec<u8> {
    let (format, len) = (FORMAT.to_le_bytes(), (contents.len() as u32).to_le_bytes());
    let room_for_checksum = [0; 4];
    let mut save = [&MAGIC[..], &room_for_checksum, &format, &len, &frame.to_le_bytes()].concat();
    save.reserve(snap::raw::max_compress_len(contents.len()));
    compress(contents, effort, &mut save);
    let (head, checked) = save.split_at_mut(MAGIC.len() + 4);
    head[MAGIC.len()..].copy_from_slice(&crc32fast::hash(checked).to_le_bytes());
    save.shrink_to_fit();
    save
}

/// Whether a file that starts with these bytes is the save of a [`Runner`](crate::Runner), even a damaged
/// one. It looks at the first 8.
#[must_use]
pub fn is_save(start: &[u8]) -> bool {
    start.starts_with(&MAGIC)
}

pub fn unpack(save: &[u8]) -> Result<Unpacked> {
    let damaged = || CodecError::invalid("it is damaged or cut short");
    let Some(mut rest) = save.strip_prefix(&MAGIC) else {
        return Err(match save {
            [] => CodecError::invalid("it is empty"),
            _ if MAGIC.starts_with(save) => damaged(),
            _ if is_recording(save) => CodecError::invalid("it is a recording, and no save"),
            _ => CodecError::invalid("it is no save of a `Runner`, or its start is damaged"),
        });
    };
    check_len(save.len(), MAX_SAVE_BYTES)?;
    if take(&mut rest).map(u32::from_le_bytes) != Some(crc32fast::hash(rest)) {
        return Err(CodecError::invalid("it is damaged or cut short: its checksum is wrong"));
    }
    let format = take(&mut rest).map(u32::from_le_bytes).ok_or_else(damaged)?;
    if !(1..=FORMAT).contains(&format) {
        return Err(CodecError::unsupported(format_args!(
            "it has format {format}, but this build reads only formats 1 to {FORMAT}; update event-core"
        )));
    }
    let len = take(&mut rest).map(u32::from_le_bytes).ok_or_else(damaged)? as usize;
    check_len(len, MAX_STATE_BYTES)?;
    let (frame, contents) = if format == 1 {
        (None, miniz_oxide::inflate::decompress_to_vec_with_limit(rest, len).ok())
    } else {
        let frame = take(&mut rest).map(u64::from_le_bytes).ok_or_else(damaged)?;
        (Some(frame), decompress(rest, len))
    };
    let contents = contents.filter(|contents| contents.len() == len).ok_or_else(damaged)?;
    Ok(Unpacked { frame, contents })
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}
