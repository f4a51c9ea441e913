//! An event's *position* is how many events became readable before it. It never changes, and it is
//! all that a reader holds.
//!
//! Positions count back from the newest held event, so a plain frame stores none. Removing an event
//! would move the earlier ones up, so their positions are *listed* first. The list has only the low
//! 32 bits of each, since a ring keeps it inline.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::ops::{DerefMut, Range};

use super::runner::Jump;
use super::sieve::Sifted;

/// The positions of the oldest held events. It is never longer than they are.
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

/// Where a queue's held events stand.
#[derive(Clone, Copy)]
pub struct Positions<'a> {
    /// Positions from before and after a reset have nothing to do with each other.
    pub resets: u32,
    pub jump: Jump,
    /// The position of the next event to become readable.
    pub end: u64,
    pub held: usize,
    pub listed: &'a [u32],
}

impl Positions<'_> {
    /// The position of the held event at `index`, or `end` for the index after the last.
    #[inline]
    pub fn of(self, index: usize) -> u64 {
        match self.listed.get(index) {
            Some(&listed) => self.in_full(listed),
            None => self.counted_back(index),
        }
    }

    /// The same for an index that is not listed.
    #[inline]
    pub fn counted_back(self, index: usize) -> u64 {
        self.end.wrapping_sub((self.held - index) as u64)
    }

    /// The index of the first held event at or after `position`.
    #[inline]
    pub fn first_from(self, position: u64) -> usize {
        let passed = self.listed.partition_point(|&listed| self.in_full(listed) < position);
        if passed < self.listed.len() {
            return passed;
        }
        let unlisted = (self.held - passed) as u64;
        self.held - self.end.saturating_sub(position).min(unlisted) as usize
    }

    /// How far before `end` each listed position is, oldest first.
    #[cfg(feature = "serde")]
    pub fn distances(self) -> impl Iterator<Item = u32> + Clone {
        self.listed.iter().map(move |&listed| (self.end as u32).wrapping_sub(listed))
    }

    #[inline]
    fn in_full(self, listed: u32) -> u64 {
        self.end.wrapping_sub((self.end as u32).wrapping_sub(listed).into())
    }
}
