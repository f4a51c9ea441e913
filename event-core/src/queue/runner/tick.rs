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
    /// The position (sequence number) of the frame's first event, which is how many events the queue had made
    /// readable before this frame.
    start: u64,
    /// How many events have become readable through a swap. Events that `settle` made readable in the middle
    /// of a frame are not counted. The count wraps on overflow.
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
    /// Returns the indices of the readable events. The indices count through all of the queue's events: first
    /// the history, then the readable events, then the pending ones.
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

    /// Returns the indices of the events that were sent since the last swap and are still in the queue: those
    /// that `settle` made readable, and the pending ones. The indices count through all of the queue's
    /// events: first the history, then the readable events, then the pending ones.
    #[inline]
    pub(crate) fn sent_range(&self) -> Range<usize> {
        let held = self.store.held().len();
        held - self.chained_len()..held + self.store.pending_len()
    }

    /// Returns the line of code that sent each event, if it is known, for the events that were sent since the
    /// last swap and are still in the queue. The order is that of `sent_range`.
    pub(crate) fn senders_of_sent(
        &self,
    ) -> impl Iterator<Item = Option<&'static Location<'static>>> {
        self.frame.trace.newest_senders(self.chained_len()).chain(self.sends.pending(&self.store))
    }

    /// Returns how many of the events that `settle` made readable in this frame are still in the queue.
    #[inline]
    fn chained_len(&self) -> usize {
        let (added, held) = (self.frame.chains().in_frame, self.store.held().len());
        let positions = self.frame.positions(held);
        held - positions.first_from(self.frame.end.saturating_sub(added.into()))
    }

    /// Returns the queue's current counters. A runner keeps them during a tick, and then passes them to
    /// `fate_since` to learn what the tick did to the readable events.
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

    /// Lets a caller detect swaps: it sets the queue's flag `WATCHED`, which only a swap clears. Returns
    /// `true` if the flag was still set, which means that the queue has not been swapped since the previous
    /// call.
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

    /// Delivers a runner's inputs: empties this queue by sending all its events (history, readable and
    /// pending) to `other`, the game's queue of the same type. The debugging trace still shows the line of
    /// code that first sent each event, if that is known. Returns how many of the events `other` rejected
    /// because it is a full `DropNewest` ring.
    ///
    /// Events that a `DropOldest` ring drops to make room are not counted. The two queues have the same
    /// capacity, so this queue's pending events all fit, and only events that the game itself sent are
    /// dropped for them.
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

    /// Sets a new queue's count of how often it was reset. A reader starts over when this count differs from
    /// the one that it last saw. So a runner sets it higher than any reader in a new game's state has seen,
    /// and readers carried over from an earlier game start over.
    pub(crate) fn set_resets(&mut self, resets: u32) {
        self.frame.resets = resets;
    }

    /// Notes that a runner has just replaced the game, in the jump (a load, a restart or a seek) that `id`
    /// identifies. A reader that last saw a different jump will skip the events that have become readable so
    /// far, and continue with the next one.
    pub(crate) fn mark_jump(&mut self, id: JumpId) {
        self.frame.jump = Jump { id, position: self.frame.end };
    }
}
