//! Parses an encoded frame, which is a count of blocks, and then one block for each type that has events.

use core::ops::Range;

use crate::encoding::error::CodecError;

/// The encoded events of one type in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct EncodedBlock<'a> {
    /// The index of the type among the events of the schema with which the frame was written.
    pub index: usize,
    pub count: usize,
    pub payload: &'a [u8],
}

/// Reads the blocks of an encoded frame, one at a time.
pub struct BlockParser<'a> {
    rest: &'a [u8],
    /// How many blocks are still to be read.
    left: usize,
    /// The indices that the next block may have, since the blocks are in the order of the schema.
    allowed: Range<usize>,
}

impl<'a> BlockParser<'a> {
    /// `types` is the number of events in the schema with which the frame was written.
    #[inline]
    pub fn new(frame: &'a [u8], types: usize) -> Result<Self, CodecError> {
        let (left, rest) = postcard::take_from_bytes(frame).map_err(CodecError::postcard)?;
        Ok(Self { rest, left, allowed: 0..types })
    }

    /// Returns the next block, or `None` at the end of the frame. Fails if the frame is malformed.
    #[inline]
    pub fn next_block(&mut self) -> Result<Option<EncodedBlock<'a>>, CodecError> {
        if self.left == 0 {
            return if self.rest.is_empty() { Ok(None) } else { Err(extra_bytes(self.rest.len())) };
        }
        let ((index, count, payload), rest) =
            postcard::take_from_bytes(self.rest).map_err(CodecError::postcard)?;
        if !self.allowed.contains(&index) || count == 0 {
            return Err(bad_block(index, self.allowed.end));
        }
        (self.rest, self.left, self.allowed.start) = (rest, self.left - 1, index + 1);
        Ok(Some(EncodedBlock { index, count, payload }))
    }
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
    let mut parser = BlockParser::new(frame, types)?;
    while let Some(block) = parser.next_block()? {
        each(block)?;
    }
    Ok(())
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
