//! Builds an encoded frame. Each type of event is encoded separately, so that a runner can encode one type
//! again after a tick has changed its events, and keep the blocks of the other types.

use core::ops::Range;

use crate::encoding::encoder::Encoder;
use crate::encoding::error::Result;
use crate::encoding::limits::{Budget, Limits};

/// A frame that is being encoded, as one block of encoded events for each type. `assemble` joins the blocks
/// into the frame's bytes.
pub struct FrameWriter {
    /// One block for each type of event, in the order of the schema.
    blocks: Vec<GrowingBlock>,
    /// The encoder whose output holds the encoded events of all blocks. The old bytes of a block that
    /// `extend` has moved or `forget` has emptied stay there, unused, until the next `start`.
    payloads: Encoder,
}

#[derive(Clone, Default)]
struct GrowingBlock {
    count: usize,
    /// Where the block's bytes are in the output of `FrameWriter::payloads`.
    payload: Range<usize>,
    /// How much the block counts toward `Limits::elements`.
    elements: usize,
    /// How much the block counts toward `Limits::memory`.
    memory: usize,
}

impl Default for FrameWriter {
    fn default() -> Self {
        Self { blocks: Vec::new(), payloads: Encoder::new(Vec::new(), Limits::FOR_RECORDINGS) }
    }
}

impl FrameWriter {
    /// Starts an empty frame. `types` is the number of types of event in the schema.
    #[inline]
    pub fn start(&mut self, types: usize) {
        self.blocks.clear();
        self.blocks.resize(types, GrowingBlock::default());
        self.payloads.output.clear();
    }

    /// Returns the number of events in the block at `index`, and their encoded bytes.
    #[cfg(feature = "runner")]
    #[inline]
    pub fn block(&self, index: usize) -> (usize, &[u8]) {
        let block = &self.blocks[index];
        (block.count, &self.payloads.output[block.payload.clone()])
    }

    /// Empties the block at `index`.
    #[cfg(feature = "runner")]
    #[inline]
    pub fn forget(&mut self, index: usize) {
        self.blocks[index] = GrowingBlock::default();
    }

    /// Appends events to the block at `index`. `encode` writes the events, and returns how many it wrote.
    /// The whole block is charged to `budget`, including the events that it already had.
    #[inline]
    pub fn extend(
        &mut self,
        index: usize,
        budget: &mut Budget,
        encode: impl FnOnce(&mut Encoder) -> Result<usize>,
    ) -> Result {
        let (block, to) = (&mut self.blocks[index], &mut self.payloads);
        let start = to.output.len();
        to.budget = *budget;
        if block.count > 0 {
            // A payload must be contiguous, so copy the existing bytes to the end, where the new ones will
            // follow.
            to.output.extend_from_within(block.payload.clone());
            to.budget.elements += block.elements;
            to.budget.memory += block.memory;
        }
        *block = GrowingBlock {
            count: block.count + encode(to)?,
            payload: start..to.output.len(),
            elements: to.budget.elements - budget.elements,
            memory: to.budget.memory - budget.memory,
        };
        *budget = to.budget;
        Ok(())
    }

    /// Appends the encoded frame to `bytes`. Returns how many events the frame has, and how much of
    /// `limits` they use.
    #[inline]
    pub fn assemble(&self, limits: Limits, bytes: &mut Vec<u8>) -> Result<(usize, Budget)> {
        let blocks = self.blocks.iter().enumerate().filter(|(_, block)| block.count > 0);
        put_varint(bytes, blocks.clone().count());
        let (mut total, mut budget) = (0, Budget::new(limits));
        for (index, GrowingBlock { count, payload, elements, memory }) in blocks {
            budget.spend_elements(*elements)?;
            budget.spend_memory(*memory)?;
            for number in [index, *count, payload.len()] {
                put_varint(bytes, number);
            }
            bytes.extend_from_slice(&self.payloads.output[payload.clone()]);
            total += count;
        }
        Ok((total, budget))
    }
}

/// Appends `number` as a varint, as postcard writes it. Writing a frame's few counts and lengths through an
/// `Encoder` would take a tenth of the time of a runner's step, for a small frame.
#[inline]
fn put_varint(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}
