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

/// A list with the low 32 bits of the positions of a queue's oldest held events. It never has more items
/// than the queue has held events.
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

/// Converts between the index of a held event and its position, which is its number among all the events
/// that the queue has made readable.
#[derive(Clone, Copy)]
pub struct Positions<'a> {
    /// How many times the queue was reset. Positions from before and after a reset cannot be compared.
    pub resets: u32,
    pub jump: Jump,
    /// The position of the next event to become readable.
    pub end: u64,
    /// The number of held events.
    pub held: usize,
    /// The low 32 bits of the positions of the oldest held events. The remaining events have consecutive
    /// positions, which end just before `end`.
    pub listed: &'a [u32],
}

impl Positions<'_> {
    /// Returns the position of the held event at `index`, or `end` if `index` is one past the last event.
    #[inline]
    pub fn of(self, index: usize) -> u64 {
        match self.listed.get(index) {
            Some(&listed) => self.full_position(listed),
            None => self.counted_back(index),
        }
    }

    /// Returns the position of the held event at `index` by counting back from `end`. The result is right
    /// only for an index that `listed` does not cover.
    #[inline]
    pub fn counted_back(self, index: usize) -> u64 {
        self.end.wrapping_sub((self.held - index) as u64)
    }

    /// Returns the index of the first held event whose position is at least `position`, or `held` if
    /// there is no such event.
    #[inline]
    pub fn first_from(self, position: u64) -> usize {
        let passed = self.listed.partition_point(|&listed| self.full_position(listed) < position);
        if passed < self.listed.len() {
            return passed;
        }
        let unlisted = (self.held - passed) as u64;
        self.held - self.end.saturating_sub(position).min(unlisted) as usize
    }

    /// Returns `end - position` for each position in `listed`, oldest first. Positions are serialized in
    /// this form.
    #[cfg(feature = "serde")]
    pub fn distances(self) -> impl Iterator<Item = u32> + Clone {
        self.listed.iter().map(move |&listed| (self.end as u32).wrapping_sub(listed))
    }

    /// Recovers a full position from its low 32 bits, assuming that it is less than 2³² before `end`.
    #[inline]
    fn full_position(self, listed: u32) -> u64 {
        self.end.wrapping_sub((self.end as u32).wrapping_sub(listed).into())
    }
}
