//! Some lists have one item for each event of a queue, such as its position or its sender. When an
//! operation such as `retain` removes events, a [`Sieve`] removes the matching items from such a list.

use core::ops::Range;

/// A list with one item for each event of a queue, such as the event's sender, from which a [`Sieve`] can
/// remove items.
pub trait Sifted {
    /// Overwrites the item at index `to` with the item at index `from`.
    fn copy(&mut self, from: usize, to: usize);
    fn remove(&mut self, range: Range<usize>);
}

/// Keeps a list that has one item for each event, such as its sender, in step with a pass that removes some
/// of the events, such as `retain`. Call `next` for each event. The discarded items leave the list when the
/// sieve is dropped, so the list is right even if the pass panics.
pub struct Sieve<'a, L: Sifted> {
    list: &'a mut L,
    /// The index in `list` to which the item of the next event that is kept will be moved.
    kept: usize,
    /// The index in `list` of the item for the next event that will be kept or removed.
    passed: usize,
}

impl<'a, L: Sifted> Sieve<'a, L> {
    /// Creates a sieve that removes items of `list` as their events are removed, beginning with the event at
    /// index `start`.
    #[inline]
    pub fn new(list: &'a mut L, start: usize) -> Self {
        Self { list, kept: start, passed: start }
    }

    /// Keeps the list's item for the next event if that event `is_kept`, and discards the item otherwise.
    /// Returns `is_kept` unchanged, so that the call can wrap the predicate of a `retain`.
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
