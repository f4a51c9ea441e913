use core::ptr;

use crate::queue::origin::Origin;

/// How many events each source file sent or read. It grows with the files, not with the frames.
#[derive(Clone)]
pub struct Tally(Vec<(Option<&'static str>, u64)>);

impl Tally {
    pub const NEW: Self = Self(Vec::new());

    #[inline]
    pub fn add(&mut self, origin: Origin, count: usize) {
        let file = origin.location.map(|location| location.file());
        let address = |file: Option<&str>| file.map(ptr::from_ref);
        match self.0.iter_mut().find(|(known, _)| address(*known) == address(file)) {
            Some((_, sum)) => *sum = sum.saturating_add(count as u64),
            None => self.0.push((file, count as u64)),
        }
    }

    /// Each file, if it is known, with its count. One file may come more than once.
    pub fn counts(&self) -> &[(Option<&'static str>, u64)] {
        &self.0
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}
