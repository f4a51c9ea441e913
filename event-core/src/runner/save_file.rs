//! The bytes of a runner's save, and of its checkpoints in a file. `docs/formats.md` specifies them.

use miniz_oxide::{deflate, inflate};

use crate::encoding::error::{CodecError, Result};
use crate::record::file::{MAX_SAVE_BYTES, MAX_STATE_BYTES, check_len, is_recording};

const MAGIC: [u8; 8] = *b"\x89EVSAV\r\n";
const FORMAT: u32 = 1;
/// The fastest. Most of the gain is in the names of fields, which it finds.
const COMPRESSION_LEVEL: u8 = 1;

pub fn pack(contents: &[u8]) -> Vec<u8> {
    let compressed = deflate::compress_to_vec(contents, COMPRESSION_LEVEL);
    let checked = [FORMAT, contents.len() as u32].map(u32::to_le_bytes);
    let mut save = [&MAGIC, &[0; 4][..], checked.as_flattened(), &compressed].concat();
    let (head, checked) = save.split_at_mut(MAGIC.len() + 4);
    head[MAGIC.len()..].copy_from_slice(&crc32fast::hash(checked).to_le_bytes());
    save
}

pub fn unpack(save: &[u8]) -> Result<Vec<u8>> {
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
    if take_u32(&mut rest) != Some(crc32fast::hash(rest)) {
        return Err(CodecError::invalid("it is damaged or cut short: its checksum is wrong"));
    }
    let format = take_u32(&mut rest).ok_or_else(damaged)?;
    if format != FORMAT {
        return Err(CodecError::unsupported(format_args!(
            "it has format {format}, but this build reads only format {FORMAT}; update event-core"
        )));
    }
    let len = take_u32(&mut rest).ok_or_else(damaged)? as usize;
    check_len(len, MAX_STATE_BYTES)?;
    let contents = inflate::decompress_to_vec_with_limit(rest, len).ok();
    contents.filter(|contents| contents.len() == len).ok_or_else(damaged)
}

fn take_u32(bytes: &mut &[u8]) -> Option<u32> {
    bytes.split_off(..4)?.first_chunk().copied().map(u32::from_le_bytes)
}
