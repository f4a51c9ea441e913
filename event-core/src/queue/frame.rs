/// The counters of a queue. They give each event a position, for readers to follow.
#[derive(Clone, Copy)]
pub struct Frame {
    /// How many events became readable in this frame, removed ones included.
    len: u64,
    /// How many events ever became readable, which is the position after the newest.
    end: u64,
}

impl Frame {
    pub const FIRST: Self = Self { len: 0, end: 0 };

    #[cfg(feature = "serde")]
    pub const fn new(len: usize, end: u64) -> Self {
        Self { len: len as u64, end }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub fn end(&self) -> u64 {
        self.end
    }

    /// Whether a swap has nothing to do, given how many events are pending.
    #[inline(always)]
    pub fn is_idle(&self, pending: usize) -> bool {
        pending as u64 | self.len == 0
    }

    /// Starts the next frame, with no events yet.
    #[inline(always)]
    pub fn restart(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn extend(&mut self, count: usize) {
        // Only zero-sized events could count this far, and wrapping is cheaper than saturating.
        self.len = self.len.wrapping_add(count as u64);
        self.end = self.end.wrapping_add(count as u64);
    }
}
