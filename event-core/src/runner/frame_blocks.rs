//! A frame's encoded events, type by type, so that one type can be encoded anew without the others.

use core::ops::Range;

use crate::catalog::Description;
use crate::encoding::encoder::Encoder;
use crate::encoding::error::{CodecError, Result, Step};
use crate::encoding::limits::Budget;
use crate::packet::FrameCodec;
use crate::packet::routes::Routes;
use crate::record::RecordingError;
use crate::record::comparison::compare_frame;
use crate::record::file::{PREFIX_LEN, check_packet_len};
use crate::registry::Registry;

pub struct FrameBlocks<R: Registry> {
    pub codec: FrameCodec<R>,
    /// Whether it takes no events, since nothing would record them.
    pub is_off: bool,
    /// One for each stored event, in the order of the codec's table.
    blocks: Vec<Block>,
    /// The payloads of the blocks, and of those that they have replaced.
    payloads: Encoder,
    /// Why a block could not be encoded.
    failure: Option<CodecError>,
    /// The blocks as a packet. It is emptied when they change.
    record: Vec<u8>,
}

#[derive(Clone, Default)]
struct Block {
    count: usize,
    payload: Range<usize>,
    /// What it takes of the limits.
    elements: usize,
    memory: usize,
}

impl<R: Registry> FrameBlocks<R> {
    pub fn new(codec: FrameCodec<R>) -> Self {
        let blocks = vec![Block::default(); codec.table.len()];
        let payloads = Encoder::new(Vec::new(), codec.limits);
        Self { codec, is_off: false, blocks, payloads, failure: None, record: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.blocks.fill(Block::default());
        self.payloads.output.clear();
        self.record.clear();
        self.failure = None;
    }

    /// How many events the block at `index` holds.
    #[inline]
    pub fn count(&self, index: usize) -> usize {
        self.blocks[index].count
    }

    /// The events so far as a packet, after `PREFIX_LEN` free bytes.
    #[inline]
    pub fn record(&mut self) -> Result<&mut [u8]> {
        match self.failure.take().map_or_else(|| self.assemble(), Err) {
            Ok(()) => Ok(&mut self.record),
            Err(error) => {
                // This frees what a frame that was too large took.
                (self.record, self.payloads.output) = (Vec::new(), Vec::new());
                self.blocks.fill(Block::default());
                Err(error)
            }
        }
    }

    /// Compares the events so far with a recorded frame.
    pub fn compare(
        &mut self,
        routes: &Routes,
        recorded: (u64, &[u8]),
        scratch: &mut Vec<u8>,
    ) -> core::result::Result<(), RecordingError> {
        if let Some(error) = self.failure.clone() {
            return Err(RecordingError::Frame { frame: recorded.0, error });
        }
        compare_frame(&mut self.codec, routes, recorded, scratch, |(index, _), encoder| {
            let Block { count, payload, .. } = self.blocks[index].clone();
            encoder.output.extend_from_slice(&self.payloads.output[payload]);
            Ok(count)
        })
    }

    fn assemble(&mut self) -> Result {
        let (record, limits) = (&mut self.record, self.codec.limits);
        if !record.is_empty() {
            return Ok(());
        }
        let blocks = self.blocks.iter().enumerate().filter(|(_, block)| block.count > 0);
        record.resize(PREFIX_LEN, 0);
        put_varint(record, blocks.clone().count());
        let (mut total, mut budget) = (0, Budget::new(limits));
        for (index, Block { count, payload, elements, memory, .. }) in blocks {
            budget.spend_elements(*elements)?;
            budget.spend_memory(*memory)?;
            for number in [index, *count, payload.len()] {
                put_varint(record, number);
            }
            record.extend_from_slice(&self.payloads.output[payload.clone()]);
            total += count;
        }
        let packet = &record[PREFIX_LEN..];
        limits.check_bytes(packet.len())?;
        check_packet_len(packet.len())?;
        self.codec.check_memory(packet, total, budget)
    }

    /// Makes the block at `index` hold `part` of its queue. `is_kept` says that it holds their start.
    pub fn encode(&mut self, index: usize, events: &R, part: Range<usize>, is_kept: bool) {
        if self.is_off {
            return;
        }
        let (event, to) = (self.codec.table[index], &mut self.payloads);
        let Description { layout, lines, .. } = &self.codec.description;
        let kept = if is_kept { self.blocks[index].clone() } else { Block::default() };
        let start = to.output.len();
        self.record.clear();
        if is_kept {
            to.output.extend_from_within(kept.payload);
        }
        to.budget =
            Budget { limits: self.codec.limits, elements: kept.elements, memory: kept.memory };

        let rest = part.start + kept.count..part.end;
        self.blocks[index] = match event.encode_part(events, rest, layout, lines[index], to) {
            Ok(()) => {
                let (Budget { elements, memory, .. }, payload) =
                    (to.budget, start..to.output.len());
                Block { count: part.len(), payload, elements, memory }
            }
            Err(error) => {
                self.failure.get_or_insert(error.within(Step::Event(event.listing().name)));
                Block::default()
            }
        };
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
