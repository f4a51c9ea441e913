//! The counters of a queue, which give each event the position that readers use to track their progress.
//!
//! A *mark* is a flag that says something about the current frame, such as that it was edited. Marks are
//! stored in the high bits of the frame's length, and every swap removes them all.

use super::positions::{PositionList, Positions};
use super::runner::Jump;
use super::sieve::Sifted;
use super::trace::ReadTrace;

/// Marks a frame in which `read_mut` or `retain` was given some of the events, whether or not it changed
/// them.
pub const EDITED: u64 = 1 << 63;
/// Marks a frame from which `drain` took events.
pub const DRAINED: u64 = 1 << 62;
/// Marks a frame in which `settle` made events readable at once, without waiting for a swap.
pub const CHAINED: u64 = 1 << 61;
/// Marks a frame whose events were dropped by `clear`. From the counters alone, that would look like a
/// swap.
pub const CLEARED: u64 = 1 << 60;
/// A mark that a runner sets before a tick, to detect a swap inside the tick. Only a swap removes the
/// mark, so the runner notices even a swap that moved no event.
pub const WATCHED: u64 = 1 << 59;
/// Marks a queue of the registry in which a runner collects the inputs for its next step. Events there never
/// become readable, so a codec that finds this mark encodes the pending events instead of the readable ones.
pub const OF_INPUTS: u64 = 1 << 58;
/// The bits of `Frame::len_and_marks` that count the events which became readable in this frame. They are all
/// the bits below the flags above, such as `EDITED`.
pub const LEN: u64 = OF_INPUTS - 1;

/// Everything that a queue knows about its held (history and readable) events, apart from the events
/// themselves. `P` is the type of `listed`, which stores the events' positions (sequence numbers) when they
/// may have gaps.
#[repr(C)]
pub struct Frame<P> {
    /// The low bits count the events that became readable in this frame, including any that were removed
    /// since. The high bits are marks, such as `EDITED`. They share a word so that a swap clears both
    /// with one write.
    pub(super) len_and_marks: u64,
    /// How many events have become readable since the last reset. This is also the position (sequence number)
    /// that the next readable event will get.
    pub(super) end: u64,
    /// How many times the queue was reset, wrapping on overflow. When this changes, a reader knows that the
    /// queue numbers its events from 0 again.
    pub(super) resets: u32,
    /// Counts of the events that `settle` has made readable without a swap. A swap does not clear
    /// `chains.in_frame`, so that count is valid only while the frame is marked `CHAINED`. The method
    /// `chains` returns it as 0 otherwise.
    pub(super) chains: Chains,
    pub(super) jump: Jump,
    /// The low 32 bits of the position (sequence number) of each of the oldest held (history and readable)
    /// events. Consecutive positions need no storing, so it is empty unless `retain` or `drain` may have left
    /// gaps.
    pub listed: P,
    pub trace: ReadTrace,
}

/// Counts the events that `settle` has added to a queue's frames, by making them readable without a swap.
///
/// A recorder may find that events became readable which it never recorded. These counts tell it whether
/// `settle` added them to the previous frame after that was recorded, or a whole frame was skipped. It only
/// compares the counts with their earlier values, so they can wrap on overflow.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct Chains {
    /// How many frames `settle` has added events to since the last reset.
    pub frames: u32,
    /// How many events `settle` has added since the last reset.
    pub events: u32,
    /// How many events `settle` has added to the current frame.
    pub in_frame: u32,
}

impl Chains {
    pub const NONE: Self = Self { frames: 0, events: 0, in_frame: 0 };
}

impl<P: PositionList> Frame<P> {
    pub const fn first() -> Self {
        Self {
            len_and_marks: 0,
            end: 0,
            resets: 0,
            chains: Chains::NONE,
            jump: Jump::NONE,
            listed: P::EMPTY,
            trace: ReadTrace::NEW,
        }
    }

    /// Restarts the numbering of the queue's events from 0, and counts one more reset. The caller must empty
    /// the queue too.
    #[inline]
    pub fn reset(&mut self) {
        self.len_and_marks &= WATCHED | OF_INPUTS;
        (self.end, self.chains) = (0, Chains::NONE);
        self.resets = self.resets.wrapping_add(1);
        self.jump.restart();
        self.trace.restart();
    }

    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        (self.len_and_marks, self.end) = (source.len_and_marks, source.end);
        (self.resets, self.chains, self.jump) = (source.resets, source.chains, source.jump);
        self.listed.truncate(0);
        if !source.listed.is_empty() {
            self.listed.extend(source.listed.iter().copied());
        }
        self.trace.clone_from(&source.trace);
    }

    #[inline]
    pub fn len(&self) -> usize {
        (self.len_and_marks & LEN) as usize
    }

    /// Returns what is needed to find the position (sequence number) of each held event. `held` is the number
    /// of those events: the history and the readable ones.
    #[inline]
    pub fn positions(&self, held: usize) -> Positions<'_> {
        Positions {
            resets: self.resets,
            jump: self.jump,
            end: self.end,
            held,
            listed: &self.listed,
        }
    }

    /// Makes `listed` store the positions (sequence numbers) of exactly the first `count` of the queue's
    /// `held` events (history and readable). A position that is not stored is counted back from the newest
    /// event, so it would change when a later event is removed.
    #[inline]
    pub fn list_positions(&mut self, count: usize, held: usize) {
        let first = (self.end as u32).wrapping_sub(held as u32);
        let unlisted = self.listed.len()..count;
        self.listed.extend(unlisted.map(|index| first.wrapping_add(index as u32)));
        self.listed.truncate(count);
    }

    /// Returns whether a swap would have nothing to do, given the number of pending events.
    #[inline(always)]
    pub fn is_idle(&self, pending: usize) -> bool {
        pending as u64 | self.len_and_marks == 0
    }

    /// Starts the next frame, with no events and no marks (flags such as `EDITED`). `expired` is how many of
    /// the oldest events the swap drops; their entries are removed from `listed`.
    #[inline]
    pub fn restart(&mut self, expired: usize) {
        self.len_and_marks = 0;
        if expired < self.listed.len() {
            self.listed.remove(0..expired);
        } else {
            self.listed.truncate(0);
        }
    }

    /// Sets the frame's count of events to 0, and marks the frame `CLEARED`. The mark `CHAINED` (`settle`
    /// added events) is kept: this is still the same frame, so a later `settle` must not add it to
    /// `chains.frames` again.
    pub fn clear(&mut self) {
        self.len_and_marks = self.len_and_marks & (CHAINED | WATCHED | OF_INPUTS) | CLEARED;
        self.listed.truncate(0);
    }

    /// Counts `count` more events as having become readable in this frame.
    #[inline]
    pub fn extend(&mut self, count: usize) {
        // Only zero-sized events could be numerous enough to overflow these counts, and wrapping is
        // cheaper than saturating.
        self.len_and_marks = self.len_and_marks.wrapping_add(count as u64);
        self.end = self.end.wrapping_add(count as u64);
    }

    /// Counts `count` events that a round of `settle` made readable in this frame.
    pub fn extend_by_chain(&mut self, count: usize) {
        let Chains { frames, events, in_frame } = self.chains();
        self.chains = Chains {
            frames: frames.wrapping_add((in_frame == 0).into()),
            events: events.wrapping_add(count as u32),
            in_frame: in_frame.wrapping_add(count as u32),
        };
        self.mark(CHAINED);
        self.extend(count);
    }

    pub fn chains(&self) -> Chains {
        let in_frame = if self.has(CHAINED) { self.chains.in_frame } else { 0 };
        Chains { in_frame, ..self.chains }
    }

    /// Returns whether the frame has any of the flags in `mark`, such as `EDITED`.
    pub fn has(&self, mark: u64) -> bool {
        self.len_and_marks & mark != 0
    }

    #[inline]
    pub fn mark(&mut self, mark: u64) {
        self.len_and_marks |= mark;
    }

    /// Sets `mark` if `condition` is true, without branching. With an `if`, the compiler writes the mark as a
    /// single byte, which makes a `read_mut` of a few events about 10% slower.
    #[inline]
    pub fn mark_if(&mut self, condition: bool, mark: u64) {
        self.mark(u64::from(condition) * mark);
    }
}
