//! Some lists have one item for each event of a queue, such as its position or its sender. When an
//! operation such as `retain` removes events, a [`Sieve`] removes the matching items from such a list.

use core::ops::Range;

/// A list with one item for each event, from which a [`Sieve`] can remove items.
pub trait Sifted {
    /// Overwrites the item at index `to` with the item at index `from`.
    fn copy(&mut self, from: usize, to: usize);
    fn remove(&mut self, range: Range<usize>);
}

/// Follows a pass that removes some events, such as `retain`, and removes the matching items from a list
/// that has one item for each event. It finishes when it is dropped, so the list is right even if the
/// pass panics.
pub struct Sieve<'a, L: Sifted> {
    list: &'a mut L,
    /// The index to which the next kept item is moved.
    kept: usize,
    /// The index of the item for the next event of the pass.
    passed: usize,
}

impl<'a, L: Sifted> Sieve<'a, L> {
    /// Creates a sieve for a pass that begins with the event at index `start`.
    #[inline]
    pub fn new(list: &'a mut L, start: usize) -> Self {
        Self { list, kept: start, passed: start }
    }

    /// Keeps or discards the item of the next event. Returns `is_kept` unchanged, so that the call can
    /// wrap the predicate of a `retain`.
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
