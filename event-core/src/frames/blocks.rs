//! Parses an encoded frame, which is a count of blocks, and then one block for each type that has events.

use crate::encoding::error::CodecError;

/// The encoded events of one type in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct EncodedBlock<'a> {
    /// The index of the type among the events of the schema with which the frame was written.
    pub index: usize,
    pub count: usize,
    pub payload: &'a [u8],
}

#[cold]
fn bad_block(index: usize, types: usize) -> CodecError {
    if index >= types {
        CodecError::invalid(format_args!("type {index} is not in a schema of {types} events"))
    } else {
        CodecError::invalid(format_args!("type {index} is out of order or empty"))
    }
}

#[cold]
fn extra_bytes(extra: usize) -> CodecError {
    CodecError::invalid(format_args!("{extra} bytes follow the last event"))
}

/// Calls `each` with every block of an encoded frame, and fails if the frame is malformed. `types` is the
/// number of events in the schema with which the frame was written.
pub fn for_each_block<'a>(
    frame: &'a [u8],
    types: usize,
    mut each: impl FnMut(EncodedBlock<'a>) -> Result<(), CodecError>,
) -> Result<(), CodecError> {
    let (blocks, mut rest) =
        postcard::take_from_bytes::<usize>(frame).map_err(CodecError::postcard)?;
    // The blocks are in the order of the schema, so each must have a higher index than the last.
    let mut allowed = 0..types;
    for _ in 0..blocks {
        let (index, count, payload);
        ((index, count, payload), rest) =
            postcard::take_from_bytes(rest).map_err(CodecError::postcard)?;
        if !allowed.contains(&index) || count == 0 {
            return Err(bad_block(index, types));
        }
        allowed.start = index + 1;
        each(EncodedBlock { index, count, payload })?;
    }
    if rest.is_empty() { Ok(()) } else { Err(extra_bytes(rest.len())) }
}

/// Returns the blocks of an encoded frame. `types` is the number of events in the schema with which the
/// frame was written.
#[cfg(feature = "record")]
pub fn blocks(frame: &[u8], types: usize) -> Result<Vec<EncodedBlock<'_>>, CodecError> {
    let mut blocks = Vec::new();
    for_each_block(frame, types, |block| {
        blocks.push(block);
        Ok(())
    })?;
    Ok(blocks)
}
