//! When a runner takes its next checkpoint.

use core::num::NonZeroU64;

/// The default number of frames between checkpoints: ten seconds, at 60 frames a second.
const DEFAULT_PERIOD: NonZeroU64 = NonZeroU64::new(600).unwrap();

pub struct CheckpointSchedule {
    period: NonZeroU64,
    /// The next checkpoint is due before this frame runs.
    next: u64,
    /// How many frames to wait before a failed checkpoint is tried again. It is 0 unless the last attempt
    /// failed.
    delay: u64,
}

impl CheckpointSchedule {
    pub fn new() -> Self {
        Self { period: DEFAULT_PERIOD, next: 0, delay: 0 }
    }

    /// Sets the number of frames between checkpoints, where 0 counts as 1. `frame` is the next frame to run.
    /// If `hurry` has made a checkpoint due, it stays due.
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

    /// Whether the last attempt to take a checkpoint failed.
    pub fn is_failing(&self) -> bool {
        self.delay > 0
    }

    /// Makes a checkpoint due before the next frame, unless the last attempt failed.
    pub fn hurry(&mut self) {
        if !self.is_failing() {
            self.next = 0;
        }
    }

    /// Stops checkpoints from falling due until the next call of `hurry`.
    pub fn pause(&mut self) {
        (self.next, self.delay) = (u64::MAX, 0);
    }

    pub fn succeeded(&mut self, frame: u64) {
        (self.next, self.delay) = (self.next_period(frame), 0);
    }

    /// Schedules another attempt after a checkpoint has failed. A failed attempt can cost as much as a whole
    /// checkpoint, so the wait doubles each time, up to one period.
    pub fn failed(&mut self, frame: u64) {
        self.delay = self.delay.saturating_mul(2).clamp(1, self.period.get());
        self.next = frame.saturating_add(self.delay);
    }

    /// Returns the first multiple of the period that is greater than `frame`.
    fn next_period(&self, frame: u64) -> u64 {
        (frame - frame % self.period).saturating_add(self.period.get())
    }
}
