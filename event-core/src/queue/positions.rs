//! An event's *position* is the number of events that became readable in its queue before it. A position
//! never changes, so a reader tracks its progress by storing one.
//!
//! Usually no positions are stored: they are consecutive, so they can be counted back from the newest
//! held event. Removing an event would then change the positions of all earlier events. So before
//! `retain` or `drain` removes any, the positions are stored in a list, and are said to be *listed*. The
//! list has only the low 32 bits of each position, to save space in a ring, which keeps the list inline.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::ops::{DerefMut, Range};

use super::runner::Jump;
use super::sieve::Sifted;

/// A list in which a queue stores the positions of its oldest events. An event's position is its number among
/// all that the queue has made readable, and readers keep their place by it. Positions are normally
/// consecutive and need no storing, so the list is filled only when `retain` or `drain` may leave gaps.
///
/// Each item is the low 32 bits of one position. The list is never longer than the queue's history and
/// readable events together.
pub trait PositionList: DerefMut<Target = [u32]> + Extend<u32> + 'static {
    const EMPTY: Self;

    fn truncate(&mut self, len: usize);
    fn shrink_to_fit(&mut self) {}
    fn heap_bytes(&self) -> usize {
        0
    }
}

impl<P: PositionList> Sifted for P {
    #[inline]
    fn copy(&mut self, from: usize, to: usize) {
        self[to] = self[from];
    }

    #[inline]
    fn remove(&mut self, range: Range<usize>) {
        let len = self.len() - range.len();
        self.copy_within(range.end.., range.start);
        self.truncate(len);
    }
}

#[cfg(feature = "alloc")]
impl PositionList for Vec<u32> {
    const EMPTY: Self = Self::new();

    #[inline]
    fn truncate(&mut self, len: usize) {
        Self::truncate(self, len);
    }

    fn shrink_to_fit(&mut self) {
        Self::shrink_to_fit(self);
    }

    fn heap_bytes(&self) -> usize {
        self.capacity() * size_of::<u32>()
    }
}

impl<const N: usize> PositionList for heapless::Vec<u32, N> {
    const EMPTY: Self = Self::new();

    #[inline]
    fn truncate(&mut self, len: usize) {
        Self::truncate(self, len);
    }
}

/// Converts between an event's index among a queue's held (history and readable) events and its position,
/// which is its number among all the events that the queue has made readable.
#[derive(Clone, Copy)]
pub struct Positions<'a> {
    /// How many times the queue was reset. A reset numbers the events from 0 again, so positions from before
    /// and after it cannot be compared.
    pub resets: u32,
    pub jump: Jump,
    /// The position that the next event to become readable will get, which is how many have done so since the
    /// last reset.
    pub end: u64,
    /// The number of held events: the history and the readable ones, but not the pending ones.
    pub held: usize,
    /// The low 32 bits of the position (sequence number) of each of the oldest held events, where `retain` or
    /// `drain` may have left gaps. The newer events, which this list does not cover, have consecutive
    /// positions, which end just before `end`.
    pub listed: &'a [u32],
}

impl Positions<'_> {
    /// Returns the position (sequence number) of the event at `index` among the held (history and readable)
    /// events, or `end` if `index` is one past the last event.
    #[inline]
    pub fn of(self, index: usize) -> u64 {
        match self.listed.get(index) {
            Some(&listed) => self.full_position(listed),
            None => self.counted_back(index),
        }
    }

    /// Returns the position (sequence number) of the held event at `index`, by counting back from `end`. That
    /// assumes no gaps after the event, so the result is right only if `index` is at least `listed.len()`.
    #[inline]
    pub fn counted_back(self, index: usize) -> u64 {
        self.end.wrapping_sub((self.held - index) as u64)
    }

    /// Returns the index of the first held (history or readable) event whose position (sequence number) is at
    /// least `position`, or the count `held` if there is no such event.
    #[inline]
    pub fn first_from(self, position: u64) -> usize {
        let passed = self.listed.partition_point(|&listed| self.full_position(listed) < position);
        if passed < self.listed.len() {
            return passed;
        }
        let unlisted = (self.held - passed) as u64;
        self.held - self.end.saturating_sub(position).min(unlisted) as usize
    }

    /// Returns, for each position (an event's sequence number) in `listed`, how far it lies before the position
    /// of the next event to become readable. A queue lists positions only after `retain` or `drain`, which can
    /// leave gaps between them. A serialized queue has these distances in place of the positions.
    #[cfg(feature = "serde")]
    pub fn distances(self) -> impl Iterator<Item = u32> + Clone {
        self.listed.iter().map(move |&listed| (self.end as u32).wrapping_sub(listed))
    }

    /// Recovers an event's 64-bit position (sequence number) from the low 32 bits that were stored for it,
    /// assuming that `end - position` is less than 2³².
    #[inline]
    fn full_position(self, listed: u32) -> u64 {
        self.end.wrapping_sub((self.end as u32).wrapping_sub(listed).into())
    }
}
