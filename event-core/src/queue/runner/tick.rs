//! What a runner does to a queue around a tick.

use core::ops::Range;
use core::panic::Location;

use super::jump::{Jump, JumpId};
use crate::queue::double_buffer::DoubleBuffer;
use crate::queue::frame::{CHAINED, CLEARED, DRAINED, EDITED, OF_INPUTS, WATCHED};
use crate::queue::origin::stamp;
use crate::queue::positions::PositionList;
use crate::queue::store::Store;
use crate::queue::writer::Writer;

/// The counts that only a swap changes.
#[derive(Clone, Copy, Default)]
pub struct SwapCounts {
    /// The position of the frame's first event.
    start: u64,
    /// How many events swaps have made readable. It wraps.
    published: u32,
    resets: u32,
}

/// What a tick did to the events that were readable when it began.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Untouched,
    /// `settle` added to them.
    Extended,
    Changed,
    Drained,
    Swapped,
}

impl<S: Store> DoubleBuffer<S> {
    /// The places of the readable events among the held and the pending ones.
    #[inline]
    pub(crate) fn readable_range(&self) -> Range<usize> {
        let view = self.view();
        view.start..view.held.len()
    }

    /// Whether anything was sent since the last swap.
    #[inline]
    pub(crate) fn has_sent(&self) -> bool {
        (self.store.pending_len() > 0) | self.frame.has(CHAINED)
    }

    /// The places of those events, if they are still there.
    #[inline]
    pub(crate) fn sent_range(&self) -> Range<usize> {
        let held = self.store.held().len();
        held - self.chained_len()..held + self.store.pending_len()
    }

    pub(crate) fn senders_of_sent(
        &self,
    ) -> impl Iterator<Item = Option<&'static Location<'static>>> {
        self.frame.trace.newest_senders(self.chained_len()).chain(self.sends.pending(&self.store))
    }

    /// How many of the held events `settle` added to this frame.
    #[inline]
    fn chained_len(&self) -> usize {
        let (added, held) = (self.frame.chains().in_frame, self.store.held().len());
        let positions = self.frame.positions(held);
        held - positions.first_from(self.frame.end.saturating_sub(added.into()))
    }

    #[inline]
    pub(crate) fn mark(&self) -> SwapCounts {
        let frame = &self.frame;
        SwapCounts {
            start: frame.end.wrapping_sub(frame.len() as u64),
            published: (frame.end as u32).wrapping_sub(frame.chains.events),
            resets: frame.resets,
        }
    }

    /// For a mark that was taken straight after a swap.
    #[inline]
    pub(crate) fn fate_since(&self, then: SwapCounts) -> Fate {
        let (now, frame) = (self.mark(), &self.frame);
        if now.resets != then.resets {
            if frame.has(DRAINED) { Fate::Drained } else { Fate::Changed }
        } else if now.published != then.published || now.start != then.start && !frame.has(CLEARED)
        {
            Fate::Swapped
        } else if !frame.has(DRAINED | EDITED | CLEARED | CHAINED) {
            Fate::Untouched
        } else if frame.has(DRAINED) {
            Fate::Drained
        } else if frame.has(EDITED | CLEARED) {
            Fate::Changed
        } else {
            Fate::Extended
        }
    }

    /// Returns whether it was watched already, and so has not been swapped since.
    #[inline]
    pub(crate) fn watch(&mut self) -> bool {
        let was_watched = self.frame.has(WATCHED);
        self.frame.mark(WATCHED);
        was_watched
    }

    /// Whether an event has become readable since the queue was new or handed over.
    #[inline]
    pub(crate) fn has_published(&self) -> bool {
        self.frame.end != 0
    }

    /// Marks the registry of this queue as a runner's inputs, until it is swapped.
    #[inline]
    pub(crate) fn mark_as_inputs(&mut self) {
        self.frame.mark(OF_INPUTS);
    }

    pub(crate) fn is_of_inputs(&self) -> bool {
        self.frame.has(OF_INPUTS)
    }

    /// Sends all its events to `other`, each from its own sender. Returns how many of them a full ring
    /// turned away.
    #[inline]
    pub(crate) fn hand_over(&mut self, other: &mut Self) -> u64 {
        let turned_away = |store: &S| store.dropped() - store.evicted();
        let before = turned_away(&other.store);
        self.sends.end_run(&self.store);
        self.frame.reset();
        self.frame.listed.truncate(0);
        self.frame.trace.keep_newest(0);
        let mut sender = self.sends.take(self.store.held().len());
        other.writer().push_stamped(self.store.take_all().map(|event| stamp(event, sender())));
        turned_away(&other.store) - before
    }

    /// For a new queue.
    pub(crate) fn set_resets(&mut self, resets: u32) {
        self.frame.resets = resets;
    }

    /// Has the readers that saw another jump go on with the next event.
    pub(crate) fn mark_jump(&mut self, id: JumpId) {
        self.frame.jump = Jump { id, position: self.frame.end };
    }
}
