//! Encodes a frame's events in three stages: the inputs before the swap, the readable events when the tick
//! begins, and whatever the tick changed when it ends. An event that does not change is encoded only once.
//!
//! Encoding cannot wait for the end of the tick, since the tick may drain events that must be recorded.

use super::frame_blocks::FrameBlocks;
use super::inputs::has_waiting;
use super::watcher::{SwapWatcher, Watcher, swapped};
use crate::catalog::SerdeRegistry;
use crate::encoding::error::Result;
use crate::encoding::limits::Limits;
use crate::frames::FrameCodec;
use crate::queue::Store;
use crate::queue::runner::{Fate, SwapCounts};
use crate::registry::routing::event_of::{buffer, slot_mut};
use crate::registry::routing::slots::Each;
use crate::registry::routing::walk::VisitAll;
use crate::registry::{EventOf, Registry};
use crate::schema::SchemaError;

/// Encodes a frame's events into `blocks` before the tick, and updates them after it. It also detects a swap
/// inside the tick.
pub struct TickEvents<R: Registry> {
    pub blocks: FrameBlocks<R>,
    slots: Box<R::__Slots<Each<Slot>>>,
    swaps: SwapWatcher<R>,
    /// The name of the first event whose queue the tick swapped, as that queue's counters show.
    swapped: Option<&'static str>,
}

/// What `TickEvents` knows about one type of event.
#[derive(Default)]
struct Slot {
    /// The event's index in the codec's table, or `None` if the event is transient.
    index: Option<usize>,
    /// The queue's counters when the tick began, to detect whether the tick swapped or reset the queue.
    mark: SwapCounts,
    /// Whether the queue already had pending events, sent by the game itself, when inputs were last added to
    /// it. If so, the encoded inputs are not all of the frame's events.
    is_mixed: bool,
}

impl<R: SerdeRegistry> TickEvents<R> {
    pub fn new() -> core::result::Result<Self, SchemaError> {
        let blocks = FrameBlocks::new(FrameCodec::new(Limits::FOR_RECORDINGS)?);
        let slots = Box::new(R::__fresh::<Each<Slot>>());
        let mut this = Self { blocks, slots, swaps: SwapWatcher::new(), swapped: None };
        R::__visit_all(Prepare(&mut this));
        Ok(this)
    }
}

impl<R: Registry> TickEvents<R> {
    pub fn codec(&self) -> &FrameCodec<R> {
        &self.blocks.codec
    }

    /// Discards the encoded events of the previous frame.
    pub fn clear(&mut self) {
        self.blocks.clear();
    }

    /// Encodes the waiting inputs. Call it before they are moved into `events`, the game's own registry.
    #[inline]
    pub fn encode_inputs(&mut self, inputs: &R, events: &R) {
        R::__visit_all(EncodeInputs { tick: self, inputs, events });
    }

    #[inline]
    fn slot<E: EventOf<R>>(&mut self) -> &mut Slot {
        slot_mut::<R, E, Each<Slot>>(&mut self.slots)
    }
}

impl<R: Registry> Watcher<R> for TickEvents<R> {
    /// Encodes the readable events, and notes each queue's counters, so that `end` can tell what the tick
    /// did.
    fn begin(&mut self, events: &mut R) {
        self.swapped = None;
        self.swaps.begin(events);
        R::__visit_all(BeginTick { tick: self, events });
    }

    /// Encodes the events that the tick has added to the frame or changed since `begin`. Fails if the tick
    /// swapped a queue.
    fn end(&mut self, events: &mut R) -> Result {
        R::__visit_all(EndTick { tick: self, events });
        let of_any_queue = self.swaps.end(events);
        if let Some(event) = self.swapped { Err(swapped(event)) } else { of_any_queue }
    }
}

struct Prepare<'a, R: Registry>(&'a mut TickEvents<R>);

impl<R: Registry> VisitAll<R> for Prepare<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        self.0.slot::<E>().index = self.0.codec().position(E::__LISTING);
    }
}

struct EncodeInputs<'a, R: Registry> {
    tick: &'a mut TickEvents<R>,
    inputs: &'a R,
    events: &'a R,
}

impl<R: Registry> VisitAll<R> for EncodeInputs<'_, R> {
    const IS_SELECTIVE: bool = true;

    #[inline]
    fn wants<E: EventOf<R>>(&self) -> bool {
        has_waiting::<R, E>(self.inputs)
    }

    fn visit<E: EventOf<R>>(&mut self) {
        let slot = self.tick.slot::<E>();
        let Some(index) = slot.index else { return };
        slot.is_mixed = buffer::<R, E>(self.events).store.pending_len() > 0;
        let inputs = &buffer::<R, E>(self.inputs).store;
        let all = 0..inputs.held().len() + inputs.pending_len();
        self.tick.blocks.encode(index, self.inputs, all, false);
    }
}

struct BeginTick<'a, R: Registry> {
    tick: &'a mut TickEvents<R>,
    events: &'a R,
}

impl<R: Registry> VisitAll<R> for BeginTick<'_, R> {
    #[inline]
    fn visit<E: EventOf<R>>(&mut self) {
        let (queue, slot) = (buffer::<R, E>(self.events), self.tick.slot::<E>());
        slot.mark = queue.mark();
        let readable = queue.readable_range();
        // If the readable events are exactly this frame's inputs, `encode_inputs` has already encoded them.
        if !readable.is_empty()
            && let Some(index) = slot.index
            && (slot.is_mixed || self.tick.blocks.count(index) != readable.len())
        {
            self.tick.blocks.encode(index, self.events, readable, false);
        }
    }
}

struct EndTick<'a, R: Registry> {
    tick: &'a mut TickEvents<R>,
    events: &'a R,
}

impl<R: Registry> VisitAll<R> for EndTick<'_, R> {
    #[inline]
    fn visit<E: EventOf<R>>(&mut self) {
        let (queue, slot) = (buffer::<R, E>(self.events), self.tick.slot::<E>());
        match (queue.fate_since(slot.mark), slot.index) {
            (Fate::Swapped, _) => {
                self.tick.swapped.get_or_insert(E::__LISTING.name);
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
