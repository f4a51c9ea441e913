//! The operations that a runner performs on a queue before and after a tick.

use core::ops::Range;
use core::panic::Location;

use super::jump::{Jump, JumpId};
use crate::queue::double_buffer::DoubleBuffer;
use crate::queue::frame::{CHAINED, CLEARED, DRAINED, EDITED, OF_INPUTS, WATCHED};
use crate::queue::origin::stamp;
use crate::queue::positions::PositionList;
use crate::queue::store::Store;
use crate::queue::writer::Writer;

/// A reading of a queue's counters, taken before a tick so that a swap or a reset inside the tick can be
/// detected. Sends, edits and `settle` do not change these counts.
#[derive(Clone, Copy, Default)]
pub struct SwapCounts {
    /// The position of the frame's first event.
    start: u64,
    /// How many events swaps have made readable, which excludes those that `settle` added. It wraps on
    /// overflow.
    published: u32,
    resets: u32,
}

/// What a tick did to the events that were readable when it began.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Untouched,
    /// `settle` added events to the frame, and the earlier events are unchanged.
    Extended,
    /// The frame's events were edited or cleared, or the queue was reset.
    Changed,
    /// `drain` took events from the frame.
    Drained,
    /// The tick swapped the queue, which only the runner should do.
    Swapped,
}

impl<S: Store> DoubleBuffer<S> {
    /// Returns the indices of the readable events, in the sequence of all held events followed by all
    /// pending ones.
    #[inline]
    pub(crate) fn readable_range(&self) -> Range<usize> {
        let view = self.view();
        view.start..view.held.len()
    }

    /// Returns whether any event was sent since the last swap, including events that `settle` has already
    /// made readable.
    #[inline]
    pub(crate) fn has_sent(&self) -> bool {
        (self.store.pending_len() > 0) | self.frame.has(CHAINED)
    }

    /// Returns the indices of the events that were sent since the last swap and are still in the queue:
    /// those that `settle` made readable, and the pending ones. The indices refer to the sequence of all
    /// held events followed by all pending ones.
    #[inline]
    pub(crate) fn sent_range(&self) -> Range<usize> {
        let held = self.store.held().len();
        held - self.chained_len()..held + self.store.pending_len()
    }

    /// Returns the line that sent each event of `sent_range`, in the same order.
    pub(crate) fn senders_of_sent(
        &self,
    ) -> impl Iterator<Item = Option<&'static Location<'static>>> {
        self.frame.trace.newest_senders(self.chained_len()).chain(self.sends.pending(&self.store))
    }

    /// Returns how many of the events that `settle` added to this frame are still held.
    #[inline]
    fn chained_len(&self) -> usize {
        let (added, held) = (self.frame.chains().in_frame, self.store.held().len());
        let positions = self.frame.positions(held);
        held - positions.first_from(self.frame.end.saturating_sub(added.into()))
    }

    /// Reads the counts that `fate_since` later compares against.
    #[inline]
    pub(crate) fn mark(&self) -> SwapCounts {
        let frame = &self.frame;
        SwapCounts {
            start: frame.end.wrapping_sub(frame.len() as u64),
            published: (frame.end as u32).wrapping_sub(frame.chains.events),
            resets: frame.resets,
        }
    }

    /// Returns what has happened to the readable events since `mark` returned `then`. That call of `mark`
    /// must have come straight after a swap.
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

    /// Sets the mark `WATCHED`, which only a swap removes. Returns whether the mark was already set,
    /// which means that the queue has not been swapped since the previous call.
    #[inline]
    pub(crate) fn watch(&mut self) -> bool {
        let was_watched = self.frame.has(WATCHED);
        self.frame.mark(WATCHED);
        was_watched
    }

    /// Returns whether any event has become readable since the queue was created, reset or emptied by
    /// `hand_over`.
    #[inline]
    pub(crate) fn has_published(&self) -> bool {
        self.frame.end != 0
    }

    /// Marks this queue, to show that its registry holds a runner's inputs. The next swap removes the
    /// mark.
    #[inline]
    pub(crate) fn mark_as_inputs(&mut self) {
        self.frame.mark(OF_INPUTS);
    }

    pub(crate) fn is_of_inputs(&self) -> bool {
        self.frame.has(OF_INPUTS)
    }

    /// Empties this queue by sending all its events, held and pending, to `other`. Each event keeps its
    /// sender in the trace, if that is known. Returns how many of the events `other` rejected because it
    /// is a full `DropNewest` ring.
    ///
    /// What a `DropOldest` ring evicts is not counted. Both rings have one capacity, so the pending events
    /// of this one all fit, and only the game's own events make way for them.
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

    /// Sets the reset count of a new queue. A runner sets it higher than any reader in a new game's state
    /// has seen, so that readers carried over from an earlier game start over.
    pub(crate) fn set_resets(&mut self, resets: u32) {
        self.frame.resets = resets;
    }

    /// Records the jump `id` (a load, a restart or a seek) at the queue's current position. A reader that
    /// last saw a different jump will skip to the next event that becomes readable.
    pub(crate) fn mark_jump(&mut self, id: JumpId) {
        self.frame.jump = Jump { id, position: self.frame.end };
    }
}
