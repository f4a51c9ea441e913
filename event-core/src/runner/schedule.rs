//! When a runner takes its next checkpoint.

use core::num::NonZeroU64;

/// Ten seconds, at 60 frames a second.
const DEFAULT_PERIOD: NonZeroU64 = NonZeroU64::new(600).unwrap();

pub struct CheckpointSchedule {
    period: NonZeroU64,
    /// The frame before which the next one is due.
    next: u64,
    /// How many frames pass before another try. It is 0 unless the last try failed.
    delay: u64,
}

impl CheckpointSchedule {
    pub fn new() -> Self {
        Self { period: DEFAULT_PERIOD, next: 0, delay: 0 }
    }

    /// A period of 0 counts as 1. A checkpoint that was hurried stays due.
    pub fn set_period(&mut self, period: u64, frame: u64) {
        self.period = NonZeroU64::new(period).unwrap_or(NonZeroU64::MIN);
        if self.next > 0 {
            self.next = self.next_period(frame);
        }
    }

    #[inline]
    pub fn is_due(&self, frame: u64) -> bool {
        frame >= self.next
    }

    pub fn is_failing(&self) -> bool {
        self.delay > 0
    }

    /// Asks for one before the next frame, unless tries are failing.
    pub fn hurry(&mut self) {
        if !self.is_failing() {
            self.next = 0;
        }
    }

    /// Asks for none until the next `hurry`.
    pub fn pause(&mut self) {
        (self.next, self.delay) = (u64::MAX, 0);
    }

    pub fn succeeded(&mut self, frame: u64) {
        (self.next, self.delay) = (self.next_period(frame), 0);
    }

    /// A try can cost a whole checkpoint, so they get rarer.
    pub fn failed(&mut self, frame: u64) {
        self.delay = self.delay.saturating_mul(2).clamp(1, self.period.get());
        self.next = frame.saturating_add(self.delay);
    }

    fn next_period(&self, frame: u64) -> u64 {
        (frame - frame % self.period).saturating_add(self.period.get())
    }
}
