use std::collections::VecDeque;

use crate::queue::origin::Origin;

/// Removes the senders of the events that a pass over them removes, on a panic too.
pub struct Sieve<'a> {
    senders: &'a mut VecDeque<Origin>,
    kept: usize,
    passed: usize,
}

impl<'a> Sieve<'a> {
    pub fn new(senders: &'a mut VecDeque<Origin>, start: usize) -> Self {
        Self { senders, kept: start, passed: start }
    }

    /// Hears what becomes of the next event, and returns that.
    #[inline]
    pub fn next(&mut self, is_kept: bool) -> bool {
        if is_kept {
            self.senders.swap(self.kept, self.passed);
            self.kept += 1;
        }
        self.passed += 1;
        is_kept
    }
}

impl Drop for Sieve<'_> {
    fn drop(&mut self) {
        self.senders.drain(self.kept..self.passed);
    }
}
