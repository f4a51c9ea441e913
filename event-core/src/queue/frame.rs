//! The counters of a queue. They give each event a position, for readers to follow.
//!
//! Positions count back from the newest held event, so the drained and the retired ones come before
//! all that are held. Removing events from between others would move the earlier ones up, to where
//! a reader sees them again. So such a frame is *closed up*: its positions count from its start.

use super::trace::ReadTrace;

/// Some of the frame's events were lent out to be changed or consumed.
const EDITED: u64 = 1 << 63;
const CLOSED_UP: u64 = 1 << 62;
const DRAINED: u64 = 1 << 61;
const LEN: u64 = DRAINED - 1;

pub struct Frame {
    /// How many events became readable in this frame, removed ones included, and the marks above.
    /// They share a word so that a queue fills one cache line, and one store clears them.
    len_and_marks: u64,
    /// How many events ever became readable, which is the position after the newest.
    end: u64,
    pub trace: ReadTrace,
}

/// What happened to a frame's events.
#[derive(Clone, Copy)]
#[cfg(feature = "serde")]
pub struct Marks {
    pub is_edited: bool,
    pub is_closed_up: bool,
    pub is_drained: bool,
}

impl Frame {
    pub const fn first() -> Self {
        Self { len_and_marks: 0, end: 0, trace: ReadTrace::NEW }
    }

    /// Puts everything back to the start, for a queue that is empty.
    pub fn reset(&mut self) {
        (self.len_and_marks, self.end) = (0, 0);
        self.trace.restart();
    }

    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        (self.len_and_marks, self.end) = (source.len_and_marks, source.end);
        self.trace.clone_from(&source.trace);
    }

    /// `None` if `len` is out of range.
    #[cfg(feature = "serde")]
    pub fn new(len: u64, end: u64, marks: Marks) -> Option<Self> {
        let bit = |is_set, bit| if is_set { bit } else { 0 };
        let marks = bit(marks.is_edited, EDITED)
            | bit(marks.is_closed_up, CLOSED_UP)
            | bit(marks.is_drained, DRAINED);
        (len <= LEN && usize::try_from(len).is_ok()).then_some(Self {
            len_and_marks: len | marks,
            end,
            trace: ReadTrace::NEW,
        })
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        (self.len_and_marks & LEN) as usize
    }

    #[inline(always)]
    pub fn end(&self) -> u64 {
        self.end
    }

    #[cfg(feature = "serde")]
    pub fn marks(&self) -> Marks {
        let has = |mark| self.len_and_marks & mark != 0;
        Marks { is_edited: has(EDITED), is_closed_up: has(CLOSED_UP), is_drained: has(DRAINED) }
    }

    /// The position of the first of the `held` events.
    #[inline(always)]
    pub fn oldest(&self, held: usize) -> u64 {
        let counted = if self.len_and_marks & CLOSED_UP != 0 { self.len() } else { held };
        self.end.wrapping_sub(counted as u64)
    }

    /// Whether a swap has nothing to do, given how many events are pending.
    #[inline(always)]
    pub fn is_idle(&self, pending: usize) -> bool {
        pending as u64 | self.len_and_marks == 0
    }

    /// Starts the next frame, with no events yet.
    #[inline(always)]
    pub fn restart(&mut self) {
        self.len_and_marks = 0;
    }

    #[inline(always)]
    pub fn extend(&mut self, count: usize) {
        // Only zero-sized events could count this far, and wrapping is cheaper than saturating.
        self.len_and_marks = self.len_and_marks.wrapping_add(count as u64);
        self.end = self.end.wrapping_add(count as u64);
    }

    #[inline]
    pub fn mark_edited(&mut self) {
        self.len_and_marks |= EDITED;
    }

    /// Says that a removal left `held` events.
    #[inline]
    pub fn mark_removal(&mut self, held: usize) {
        self.len_and_marks &= !CLOSED_UP;
        self.len_and_marks |= if held > 0 { CLOSED_UP } else { 0 };
    }

    #[inline]
    pub fn mark_drained(&mut self) {
        self.mark_removal(0);
        self.len_and_marks |= DRAINED;
    }
}
