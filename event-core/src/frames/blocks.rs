//! The layout of a frame: a count of blocks, then one block for each type that has events.

use crate::encoding::error::CodecError;

/// The events of one type in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct EncodedBlock<'a> {
    /// The type's place among the schema's events.
    pub index: usize,
    pub count: usize,
    pub payload: &'a [u8],
}

/// Calls `each` with the blocks of a packet whose schema has `types` events.
pub fn for_each_block<'a>(
    packet: &'a [u8],
    types: usize,
    mut each: impl FnMut(EncodedBlock<'a>) -> Result<(), CodecError>,
) -> Result<(), CodecError> {
    let (blocks, mut rest) =
        postcard::take_from_bytes::<usize>(packet).map_err(CodecError::postcard)?;
    let mut lowest = 0;
    for _ in 0..blocks {
        let (index, count, payload);
        ((index, count, payload), rest) =
            postcard::take_from_bytes(rest).map_err(CodecError::postcard)?;
        if index >= types {
            let message = format!("type {index} is not in a schema of {types} events");
            return Err(CodecError::invalid(message));
        }
        if index < lowest || count == 0 {
            return Err(CodecError::invalid(format_args!("type {index} is out of order or empty")));
        }
        lowest = index + 1;
        each(EncodedBlock { index, count, payload })?;
    }
    match rest.len() {
        0 => Ok(()),
        extra => Err(CodecError::invalid(format_args!("{extra} bytes follow the last event"))),
    }
}

/// The blocks of a packet whose schema has `types` events.
#[cfg(feature = "record")]
pub fn blocks(packet: &[u8], types: usize) -> Result<Vec<EncodedBlock<'_>>, CodecError> {
    let mut blocks = Vec::new();
    for_each_block(packet, types, |block| {
        blocks.push(block);
        Ok(())
    })?;
    Ok(blocks)
}
