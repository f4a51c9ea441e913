//! Encodes a frame's events as its tick goes by: the inputs, then what is readable at its start, then
//! what the tick changed. An event that stays as it is gets encoded once.

use super::frame_blocks::FrameBlocks;
use crate::catalog::SerdeRegistry;
use crate::encoding::error::{CodecError, CodecErrorKind, Result, Step};
use crate::encoding::limits::Limits;
use crate::packet::FrameCodec;
use crate::queue::{Fate, Mark, Store};
use crate::registry::routing::event_of::{buffer, buffer_mut, slot_mut};
use crate::registry::routing::slots::Each;
use crate::registry::routing::walk::VisitAll;
use crate::registry::{EventOf, Registry};
use crate::schema::SchemaError;

const SWAPPED: &str = "the game swapped or replaced its events, which passes over those of a frame; \
                       remove the `swap_buffers`, since each `step` swaps";

pub struct TickEvents<R: Registry> {
    pub blocks: FrameBlocks<R>,
    slots: Box<R::__Slots<Each<Slot>>>,
    /// Watches one queue. Watching all would keep `settle` from passing over the idle ones.
    watch: fn(&mut R) -> bool,
    /// How the game misused a registry.
    misuse: Option<CodecError>,
}

#[derive(Default)]
struct Slot {
    /// The event's place in the table, unless it is transient.
    index: Option<usize>,
    mark: Mark,
    /// Whether its latest inputs joined events that the game had sent.
    is_mixed: bool,
}

impl<R: SerdeRegistry> TickEvents<R> {
    pub fn new() -> core::result::Result<Self, SchemaError> {
        let blocks = FrameBlocks::new(FrameCodec::new(Limits::default())?);
        let slots = Box::new(R::__fresh::<Each<Slot>>());
        let mut this = Self { blocks, slots, watch: |_| true, misuse: None };
        R::__visit_all(Prepare(&mut this));
        Ok(this)
    }
}

impl<R: Registry> TickEvents<R> {
    pub fn codec(&self) -> &FrameCodec<R> {
        &self.blocks.codec
    }

    /// Forgets the frame before.
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.misuse = None;
    }

    /// Moves the inputs into `events`. Only transient ones are lost, even after an error.
    pub fn take_inputs(&mut self, inputs: &mut R, events: &mut R) -> Result {
        R::__visit_all(TakeInputs { tick: self, inputs, events });
        self.misuse.take().map_or(Ok(()), Err)
    }

    /// Swaps `events`, and takes what is readable.
    pub fn begin(&mut self, events: &mut R) {
        events.swap_buffers();
        (self.watch)(events);
        R::__visit_all(Begin { tick: self, events });
    }

    /// Takes what has changed since `begin`, unless the game swapped a queue.
    pub fn end(&mut self, events: &mut R) -> Result {
        R::__visit_all(End { tick: self, events });
        if !(self.watch)(events) {
            self.note_misuse("", CodecErrorKind::Swapped, SWAPPED);
        }
        self.misuse.take().map_or(Ok(()), Err)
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

struct Prepare<'a, R: Registry>(&'a mut TickEvents<R>);

impl<R: Registry> VisitAll<R> for Prepare<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        self.0.slot::<E>().index = self.0.codec().position(E::__LISTING);
        self.0.watch = |events| buffer_mut::<R, E>(events).watch();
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
        self.tick.blocks.encode(index, self.inputs, all, false);

        let events = buffer_mut::<R, E>(self.events);
        self.tick.slot::<E>().is_mixed = events.store.pending_len() > 0;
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
            && (slot.is_mixed || self.tick.blocks.count(index) != readable.len())
        {
            self.tick.blocks.encode(index, self.events, readable, false);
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
                self.tick.note_misuse(E::__LISTING.name, CodecErrorKind::Swapped, SWAPPED);
            }
            (fate @ (Fate::Extended | Fate::Changed), Some(index)) => {
                self.tick.blocks.encode(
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
