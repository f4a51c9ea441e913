//! Counts of events by line of source code.

use core::panic::Location;
use core::ptr;

use crate::queue::origin::Origin;

/// How many events each line of code sent, read or consumed. Its size depends on the number of such
/// lines, and does not grow as frames pass.
#[derive(Clone)]
pub struct Tally(pub Vec<(Option<&'static Location<'static>>, u64)>);

impl Tally {
    pub const NEW: Self = Self(Vec::new());

    /// Adds `count` to the total for a line of code. Lines are compared by the address of their `Location`,
    /// which is not always unique, so the same line may get more than one entry.
    #[inline]
    pub fn add(&mut self, Origin { location }: Origin, count: usize) {
        let address = |line: Option<&Location<'static>>| line.map(ptr::from_ref);
        match self.0.iter_mut().find(|(known, _)| address(*known) == address(location)) {
            Some((_, sum)) => *sum = sum.saturating_add(count as u64),
            None => self.0.push((location, count as u64)),
        }
    }
}
