//! Keeps a list that has an item for each event in step with a pass that removes events.

use core::ops::Range;

pub trait Sifted {
    fn copy(&mut self, from: usize, to: usize);
    fn remove(&mut self, range: Range<usize>);
}

/// Removes the items of the events that the pass removes, on a panic too.
pub struct Sieve<'a, L: Sifted> {
    list: &'a mut L,
    kept: usize,
    passed: usize,
}

impl<'a, L: Sifted> Sieve<'a, L> {
    /// For a pass from index `start` on.
    #[inline]
    pub fn new(list: &'a mut L, start: usize) -> Self {
        Self { list, kept: start, passed: start }
    }

    /// Hears what becomes of the next event, and returns that.
    #[inline]
    pub fn next(&mut self, is_kept: bool) -> bool {
        self.list.copy(self.passed, self.kept);
        self.kept += usize::from(is_kept);
        self.passed += 1;
        is_kept
    }
}

impl<L: Sifted> Drop for Sieve<'_, L> {
    #[inline]
    fn drop(&mut self) {
        self.list.remove(self.kept..self.passed);
    }
}
