//! Writes a packet. Each type of event is encoded apart, so that a runner can encode one type anew
//! after a tick has changed it, and keep the others.

use core::ops::Range;

use crate::encoding::encoder::Encoder;
use crate::encoding::error::Result;
use crate::encoding::limits::{Budget, Limits};

pub struct FrameWriter {
    /// One for each type, in the order of the schema.
    blocks: Vec<GrowingBlock>,
    /// The payloads of the blocks, and of those that they have replaced.
    payloads: Encoder,
}

#[derive(Clone, Default)]
struct GrowingBlock {
    count: usize,
    payload: Range<usize>,
    /// What the block takes of the limits.
    elements: usize,
    memory: usize,
}

impl Default for FrameWriter {
    fn default() -> Self {
        Self { blocks: Vec::new(), payloads: Encoder::new(Vec::new(), Limits::FOR_RECORDINGS) }
    }
}

impl FrameWriter {
    /// Starts an empty packet, for a schema with this many types.
    #[inline]
    pub fn start(&mut self, types: usize) {
        self.blocks.clear();
        self.blocks.resize(types, GrowingBlock::default());
        self.payloads.output.clear();
    }

    /// How many events of the type at `index` it holds, and their bytes.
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

    /// Adds the events that `encode` writes and counts to the block at `index`. The whole block is
    /// charged to `budget`.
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

    /// Adds the packet to `bytes`. Returns how many events it has, and what they take of the limits.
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

/// Through an `Encoder`, these few numbers would take a tenth of a small frame's step.
#[inline]
fn put_varint(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}
