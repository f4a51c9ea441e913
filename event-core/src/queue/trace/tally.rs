use core::panic::Location;
use core::ptr;

use crate::queue::origin::Origin;

/// How many events each line sent, read or consumed. It grows with the lines, not with the frames.
#[derive(Clone)]
pub struct Tally(pub Vec<(Option<&'static Location<'static>>, u64)>);

impl Tally {
    pub const NEW: Self = Self(Vec::new());

    /// It goes by addresses, so one line may come to be listed more than once.
    #[inline]
    pub fn add(&mut self, Origin { location }: Origin, count: usize) {
        let address = |line: Option<&Location<'static>>| line.map(ptr::from_ref);
        match self.0.iter_mut().find(|(known, _)| address(*known) == address(location)) {
            Some((_, sum)) => *sum = sum.saturating_add(count as u64),
            None => self.0.push((location, count as u64)),
        }
    }
}
