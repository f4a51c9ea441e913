//! The counters of a queue. They give each event a position, for readers to follow.

use super::positions::{PositionList, Positions};
use super::runner::Jump;
use super::sieve::Sifted;
use super::trace::ReadTrace;

/// Some of the frame's events were lent out to be changed or consumed.
pub const EDITED: u64 = 1 << 63;
pub const DRAINED: u64 = 1 << 62;
/// `settle` added events to the frame.
pub const CHAINED: u64 = 1 << 61;
/// `clear` ended the frame's events, which the counts alone cannot tell from a swap.
pub const CLEARED: u64 = 1 << 60;
/// Only a swap removes it, so a runner sees even one that moves no event.
pub const WATCHED: u64 = 1 << 59;
/// The queue is in a runner's `inputs`, whose pending events are what there is to encode.
pub const OF_INPUTS: u64 = 1 << 58;
pub const LEN: u64 = OF_INPUTS - 1;

#[repr(C)]
pub struct Frame<P> {
    /// How many events became readable in this frame, removed ones included, and the marks above.
    /// They share a word so that one store clears them.
    pub(super) len_and_marks: u64,
    /// How many events became readable since the last reset, which is the position after the newest.
    pub(super) end: u64,
    /// Tells a reader that the positions have started over. It wraps.
    pub(super) resets: u32,
    /// Its `in_frame` holds only while the frame is marked `CHAINED`.
    pub(super) chains: Chains,
    pub(super) jump: Jump,
    pub listed: P,
    pub trace: ReadTrace,
}

/// What `settle` has added to a queue's frames. A frame that grew after it was looked at can so be
/// told from one that was passed over. Only differences matter, so the counts wrap.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct Chains {
    /// The frames that it added to, and the events that it added, since the last reset.
    pub frames: u32,
    pub events: u32,
    /// How many of those events are in this frame.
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

    /// Puts the counts back to the start, for a queue that is empty.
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

    /// The positions of the `held` events.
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

    /// Lists the positions of the first `count` of the `held` events, and no others, so that they
    /// keep them when later events are removed.
    #[inline]
    pub fn list_positions(&mut self, count: usize, held: usize) {
        let first = (self.end as u32).wrapping_sub(held as u32);
        let unlisted = self.listed.len()..count;
        self.listed.extend(unlisted.map(|index| first.wrapping_add(index as u32)));
        self.listed.truncate(count);
    }

    /// Whether a swap has nothing to do, given how many events are pending.
    #[inline(always)]
    pub fn is_idle(&self, pending: usize) -> bool {
        pending as u64 | self.len_and_marks == 0
    }

    /// Starts the next frame, with no events yet, and without the oldest `expired` of those held.
    #[inline]
    pub fn restart(&mut self, expired: usize) {
        self.len_and_marks = 0;
        if expired < self.listed.len() {
            self.listed.remove(0..expired);
        } else {
            self.listed.truncate(0);
        }
    }

    /// Forgets the frame's events. It stays the frame that `settle` added to.
    pub fn clear(&mut self) {
        self.len_and_marks = self.len_and_marks & (CHAINED | WATCHED | OF_INPUTS) | CLEARED;
        self.listed.truncate(0);
    }

    #[inline]
    pub fn extend(&mut self, count: usize) {
        // Only zero-sized events could count this far, and wrapping is cheaper than saturating.
        self.len_and_marks = self.len_and_marks.wrapping_add(count as u64);
        self.end = self.end.wrapping_add(count as u64);
    }

    /// Adds the events of a round of `settle`.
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

    pub fn has(&self, mark: u64) -> bool {
        self.len_and_marks & mark != 0
    }

    #[inline]
    pub fn mark(&mut self, mark: u64) {
        self.len_and_marks |= mark;
    }

    /// Behind a branch, the mark becomes a store of one byte, which slows a short edit by a tenth.
    #[inline]
    pub fn mark_if(&mut self, condition: bool, mark: u64) {
        self.mark(u64::from(condition) * mark);
    }
}
