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
    /// The first sign that the game swapped a registry.
    swap: Option<CodecError>,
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
        let blocks = FrameBlocks::new(FrameCodec::new(Limits::FOR_RECORDINGS)?);
        let slots = Box::new(R::__fresh::<Each<Slot>>());
        let mut this = Self { blocks, slots, watch: |_| true, swap: None };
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
        self.swap = None;
    }

    /// Moves the inputs into `events`. It tells `fail` of each type that lost some, and of a swap.
    pub fn take_inputs(
        &mut self,
        inputs: &mut R,
        events: &mut R,
        mut fail: impl FnMut(CodecError),
    ) {
        R::__visit_all(TakeInputs { tick: self, inputs, events, fail: &mut fail });
        self.swap.take().into_iter().for_each(fail);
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
            self.note_swap("", SWAPPED);
        }
        self.swap.take().map_or(Ok(()), Err)
    }

    #[inline]
    fn slot<E: EventOf<R>>(&mut self) -> &mut Slot {
        slot_mut::<R, E, Each<Slot>>(&mut self.slots)
    }

    #[cold]
    fn note_swap(&mut self, event: &str, message: &str) {
        let error = || CodecError::new(CodecErrorKind::Swapped, message).within(Step::Event(event));
        self.swap.get_or_insert_with(error);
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
    fail: &'a mut dyn FnMut(CodecError),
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
            (self.fail)(transient_input(name));
            return buffer_mut::<R, E>(self.inputs).reset();
        };
        if inputs.has_published() {
            let message = "`inputs()` was swapped; only send to it, and leave the swap to `step`";
            self.tick.note_swap(name, message);
        }
        let all = 0..inputs.store.held().len() + inputs.store.pending_len();
        self.tick.blocks.encode(index, self.inputs, all, false);

        let events = buffer_mut::<R, E>(self.events);
        self.tick.slot::<E>().is_mixed = events.store.pending_len() > 0;
        if let count @ 1.. = buffer_mut::<R, E>(self.inputs).hand_over(events) {
            (self.fail)(ring_is_full(name, count));
        }
    }
}

#[cold]
fn transient_input(name: &str) -> CodecError {
    let message = "a transient event cannot be an input, since no replay could repeat it, so it was \
                   dropped; remove `transient`, or keep it in a registry of its own";
    CodecError::new(CodecErrorKind::NotAnInput, message).within(Step::Event(name))
}

#[cold]
fn ring_is_full(name: &str, count: u64) -> CodecError {
    let message = format!(
        "its ring dropped {count} of the inputs, since the game's own events had taken their room; \
         raise `capacity`, or give the inputs a type of their own"
    );
    CodecError::new(CodecErrorKind::OverLimit, message).within(Step::Event(name))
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
                self.tick.note_swap(E::__LISTING.name, SWAPPED);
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
