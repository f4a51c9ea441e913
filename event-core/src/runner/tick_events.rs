//! Encodes a frame's events as its tick goes by: the inputs, then what is readable at its start, then
//! what the tick changed. An event that stays as it is gets encoded once.

use core::ops::Range;

use crate::catalog::{Description, SerdeRegistry};
use crate::encoding::encoder::Encoder;
use crate::encoding::error::{CodecError, CodecErrorKind, Result, Step};
use crate::encoding::limits::{Budget, Limits};
use crate::packet::FrameCodec;
use crate::queue::{Fate, Mark, Store};
use crate::record::RecordingError;
use crate::record::comparison::compare_frame;
use crate::record::file::PREFIX_LEN;
use crate::record::routes::Routes;
use crate::registry::routing::event_of::{buffer, buffer_mut, slot_mut};
use crate::registry::routing::slots::Each;
use crate::registry::routing::walk::VisitAll;
use crate::registry::{EventOf, Registry};
use crate::schema::SchemaError;

pub struct TickEvents<R: Registry> {
    pub codec: FrameCodec<R>,
    slots: Box<R::__Slots<Each<Slot>>>,
    /// One for each stored event, in the order of the codec's table.
    blocks: Vec<Block>,
    /// The payloads of the blocks, and of those that they have replaced.
    payloads: Encoder,
    /// Why a block could not be encoded.
    failure: Option<CodecError>,
    /// How the game misused a registry.
    misuse: Option<CodecError>,
    record: Vec<u8>,
}

#[derive(Default)]
struct Slot {
    /// The event's place in the table, unless it is transient.
    index: Option<usize>,
    mark: Mark,
}

#[derive(Clone, Default)]
struct Block {
    count: usize,
    payload: Range<usize>,
    /// What it takes of the limits.
    elements: usize,
    memory: usize,
    /// Whether these inputs joined events that the game had sent.
    is_mixed: bool,
}

impl<R: SerdeRegistry> TickEvents<R> {
    pub fn new() -> core::result::Result<Self, SchemaError> {
        let codec = FrameCodec::new(Limits::default())?;
        let mut this = Self {
            slots: Box::new(R::__fresh::<Each<Slot>>()),
            blocks: vec![Block::default(); codec.table.len()],
            payloads: Encoder::new(Vec::new(), codec.limits),
            failure: None,
            misuse: None,
            record: Vec::new(),
            codec,
        };
        R::__visit_all(FindIndex(&mut this));
        Ok(this)
    }
}

impl<R: Registry> TickEvents<R> {
    /// Forgets the frame before.
    pub fn clear(&mut self) {
        self.blocks.fill(Block::default());
        self.payloads.output.clear();
        (self.failure, self.misuse) = (None, None);
    }

    /// Moves the inputs into `events`. Only transient ones are lost, even after an error.
    pub fn take_inputs(&mut self, inputs: &mut R, events: &mut R) -> Result {
        R::__visit_all(TakeInputs { tick: self, inputs, events });
        self.misuse.take().map_or(Ok(()), Err)
    }

    /// Swaps `events`, and takes what is readable.
    pub fn begin(&mut self, events: &mut R) {
        events.swap_buffers();
        R::__visit_all(Begin { tick: self, events });
    }

    /// Takes what has changed since `begin`, unless the game swapped a queue.
    pub fn end(&mut self, events: &R) -> Result {
        R::__visit_all(End { tick: self, events });
        self.misuse.take().map_or(Ok(()), Err)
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
        u32::try_from(packet.len())
            .map_err(|_| CodecError::over_limit("bytes", u32::MAX as usize))?;
        self.codec.check_memory(packet, total, budget)
    }

    /// Makes the block at `index` hold `part` of its queue. `is_kept` says that it holds their start.
    fn encode(&mut self, index: usize, events: &R, part: Range<usize>, is_kept: bool) {
        let (event, to) = (self.codec.table[index], &mut self.payloads);
        let Description { layout, lines, .. } = &self.codec.description;
        let kept = if is_kept { self.blocks[index].clone() } else { Block::default() };
        let start = to.output.len();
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
                Block { count: part.len(), payload, elements, memory, is_mixed: false }
            }
            Err(error) => {
                self.failure.get_or_insert(error.within(Step::Event(event.listing().name)));
                Block::default()
            }
        };
    }

    #[inline]
    fn slot<E: EventOf<R>>(&mut self) -> &mut Slot {
        slot_mut::<R, E, Each<Slot>>(&mut self.slots)
    }

    #[cold]
    fn note_misuse(&mut self, event: &str, kind: CodecErrorKind, message: &str) {
        self.misuse
            .get_or_insert_with(|| CodecError::new(kind, message).within(Step::Event(event)));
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

struct FindIndex<'a, R: Registry>(&'a mut TickEvents<R>);

impl<R: Registry> VisitAll<R> for FindIndex<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        let (codec, listing) = (&self.0.codec, E::__LISTING);
        let namesake = codec.schema().position(listing.name);
        self.0.slot::<E>().index =
            namesake.filter(|&index| codec.table[index].listing() == listing);
    }
}

struct TakeInputs<'a, R: Registry> {
    tick: &'a mut TickEvents<R>,
    inputs: &'a mut R,
    events: &'a mut R,
}

impl<R: Registry> VisitAll<R> for TakeInputs<'_, R> {
    const IS_SELECTIVE: bool = true;

    #[inline]
    fn wants<E: EventOf<R>>(&self) -> bool {
        let inputs = buffer::<R, E>(self.inputs);
        (inputs.store.pending_len() > 0) | inputs.has_published()
    }

    fn visit<E: EventOf<R>>(&mut self) {
        let (inputs, name) = (buffer::<R, E>(self.inputs), E::__LISTING.name);
        let Some(index) = self.tick.slot::<E>().index else {
            let message = "a transient event cannot be an input, since no replay could repeat it, so \
                           it was dropped; remove `transient`, or keep it in a registry of its own";
            self.tick.note_misuse(name, CodecErrorKind::NotAnInput, message);
            return buffer_mut::<R, E>(self.inputs).reset();
        };
        if inputs.has_published() {
            let message = "`inputs()` was swapped; only send to it, and leave the swap to `step`";
            self.tick.note_misuse(name, CodecErrorKind::Swapped, message);
        }
        let all = 0..inputs.store.held().len() + inputs.store.pending_len();
        self.tick.encode(index, self.inputs, all, false);

        let events = buffer_mut::<R, E>(self.events);
        self.tick.blocks[index].is_mixed = events.store.pending_len() > 0;
        buffer_mut::<R, E>(self.inputs).hand_over(events);
    }
}

struct Begin<'a, R: Registry> {
    tick: &'a mut TickEvents<R>,
    events: &'a R,
}

impl<R: Registry> VisitAll<R> for Begin<'_, R> {
    #[inline]
    fn visit<E: EventOf<R>>(&mut self) {
        let (queue, slot) = (buffer::<R, E>(self.events), self.tick.slot::<E>());
        slot.mark = queue.mark();
        let readable = queue.readable_range();
        if !readable.is_empty()
            && let Some(index) = slot.index
        {
            let inputs = &self.tick.blocks[index];
            if inputs.count != readable.len() || inputs.is_mixed {
                self.tick.encode(index, self.events, readable, false);
            }
        }
    }
}

struct End<'a, R: Registry> {
    tick: &'a mut TickEvents<R>,
    events: &'a R,
}

impl<R: Registry> VisitAll<R> for End<'_, R> {
    #[inline]
    fn visit<E: EventOf<R>>(&mut self) {
        let (queue, slot) = (buffer::<R, E>(self.events), self.tick.slot::<E>());
        match (queue.fate_since(slot.mark), slot.index) {
            (Fate::Swapped, _) => {
                let message = "the game swapped or replaced its queue, and so passed over a frame's \
                               events; remove the `swap_buffers`, since each `step` swaps";
                self.tick.note_misuse(E::__LISTING.name, CodecErrorKind::Swapped, message);
            }
            (fate @ (Fate::Extended | Fate::Changed), Some(index)) => {
                self.tick.encode(
                    index,
                    self.events,
                    queue.readable_range(),
                    fate == Fate::Extended,
                );
            }
            _ => {}
        }
    }
}
