use alloc::collections::VecDeque;
use core::ops::Range;

use crate::queue::origin::Origin;
use crate::queue::sieve::{self, Sifted};

/// Removes the senders of the events that a pass over them removes.
pub type Sieve<'a> = sieve::Sieve<'a, VecDeque<Origin>>;

impl Sifted for VecDeque<Origin> {
    #[inline]
    fn copy(&mut self, from: usize, to: usize) {
        self[to] = self[from];
    }

    fn remove(&mut self, range: Range<usize>) {
        self.drain(range);
    }
}
