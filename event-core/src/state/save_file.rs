//! The outer format of a save: a header with a checksum, followed by the compressed *contents*, which are the
//! game's state and events. A runner's checkpoint has this format too once it is written to a file.
//! `docs/formats.md` specifies the bytes.

use super::compression::{Effort, compress, decompress};
use crate::encoding::error::{CodecError, Result};
use crate::record::file::{MAX_SAVE_BYTES, MAX_STATE_BYTES, check_len, is_recording};

const MAGIC: [u8; 8] = *b"\x89EVSAV\r\n";
const FORMAT: u32 = 2;

/// A save, or a checkpoint from a file, after it has been verified and decompressed.
pub struct Unpacked {
    /// The number of the next frame that the game will run. A save of format 1 does not store it.
    pub frame: Option<u64>,
    pub contents: Vec<u8>,
}

/// Compresses `contents` and adds the header, which gives the bytes of a save. `frame` is the number of the
/// next frame that the game will run.
pub fn pack_save(frame: u64, contents: &[u8]) -> Vec<u8> {
    let mut save = pack(frame, contents, Effort::Full);
    // A game may keep many saves in memory.
    save.shrink_to_fit();
    save
}

/// Returns the bytes of a checkpoint for a recording file. They have the format of a save, but are compressed
/// faster and less thoroughly. `frame` is the number of the next frame that the game will run.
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
    save
}

/// Returns whether a file that starts with these bytes is a save of a [`Runner`](crate::Runner), even a
/// damaged one. Only the first 8 bytes are looked at.
#[must_use]
pub fn is_save(start: &[u8]) -> bool {
    start.starts_with(&MAGIC)
}

/// Verifies the header and the checksum of a save, or of a checkpoint from a file, and decompresses its
/// contents.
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
