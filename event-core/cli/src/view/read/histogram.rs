//! Counts events over time for the timeline, in a bounded amount of memory.

use std::ops::Range;

/// The most counters that the histogram of a whole file may have. It has one for each kind of event in
/// each bucket, so more kinds mean fewer buckets.
const MAX_COUNTS: usize = 1 << 20;
const MAX_BUCKETS: usize = 1 << 14;

/// A symbol in the timeline for something notable at a frame. The variants are in order of importance:
/// if several fall into one column, the greatest is shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Checkpoint,
    Unfinished,
    Refused,
    Damage,
}

/// Event counts over time, for the timeline. Consecutive frames are grouped into *buckets*. Each bucket has
/// a count for each event type and variant, and the most important `Mark` of its frames.
pub struct Histogram {
    start: u64,
    /// The number of frames in a bucket. It doubles whenever more than `max_buckets` would be needed.
    span: u64,
    kinds: usize,
    max_buckets: u64,
    /// The count for each bucket and kind of event, at the index `bucket * kinds + kind`.
    counts: Vec<u32>,
    marks: Vec<Option<Mark>>,
}

impl Histogram {
    /// Creates a histogram for a whole file of any length. As frames are added, each bucket comes to cover
    /// more frames, which keeps the memory bounded.
    pub fn whole(start: u64, kinds: usize) -> Self {
        let max_buckets = (MAX_COUNTS / kinds.max(1)).clamp(2, MAX_BUCKETS) as u64;
        Self { max_buckets, ..Self::part(start, 1, kinds) }
    }

    /// Creates a histogram whose buckets always cover `span` frames. Its memory grows with the number of
    /// frames, so use it only for the frames in a few screen widths of the timeline.
    pub fn part(start: u64, span: u64, kinds: usize) -> Self {
        Self { start, span, kinds, max_buckets: u64::MAX, counts: Vec::new(), marks: Vec::new() }
    }

    pub fn span(&self) -> u64 {
        self.span
    }

    pub fn add(&mut self, frame: u64, kind: usize, count: usize) {
        let at = self.bucket(frame) * self.kinds + kind;
        self.counts[at] = self.counts[at].saturating_add(count.try_into().unwrap_or(u32::MAX));
    }

    pub fn take_back(&mut self, frame: u64, kind: usize, count: usize) {
        let at = self.bucket(frame) * self.kinds + kind;
        self.counts[at] = self.counts[at].saturating_sub(count.try_into().unwrap_or(u32::MAX));
    }

    pub fn mark(&mut self, frame: u64, mark: Mark) {
        let bucket = self.bucket(frame);
        self.marks[bucket] = self.marks[bucket].max(Some(mark));
    }

    /// Returns the number of events of `kind` in `frames`. Both ends of `frames` must be on bucket
    /// boundaries.
    pub fn count(&self, kind: usize, frames: Range<u64>) -> u64 {
        self.buckets(frames).map(|bucket| u64::from(self.counts[bucket * self.kinds + kind])).sum()
    }

    pub fn mark_in(&self, frames: Range<u64>) -> Option<Mark> {
        self.buckets(frames).filter_map(|bucket| self.marks[bucket]).max()
    }

    fn buckets(&self, frames: Range<u64>) -> Range<usize> {
        let bucket = |frame: u64| {
            (frame.saturating_sub(self.start) / self.span).min(self.marks.len() as u64) as usize
        };
        bucket(frames.start)..bucket(frames.end)
    }

    /// Returns the index of the bucket for `frame`, after adding or merging buckets so that it exists.
    fn bucket(&mut self, frame: u64) -> usize {
        while (frame - self.start) / self.span >= self.max_buckets {
            self.double_span();
        }
        let bucket = ((frame - self.start) / self.span) as usize;
        if bucket >= self.marks.len() {
            self.marks.resize(bucket + 1, None);
            self.counts.resize((bucket + 1) * self.kinds, 0);
        }
        bucket
    }

    /// Merges each pair of neighbouring buckets into one.
    fn double_span(&mut self) {
        self.span *= 2;
        self.marks =
            self.marks.chunks(2).map(|pair| pair.iter().flatten().max().copied()).collect();
        let sum = |at: usize| {
            let first = at + at / self.kinds * self.kinds;
            self.counts[first].saturating_add(*self.counts.get(first + self.kinds).unwrap_or(&0))
        };
        self.counts = (0..self.marks.len() * self.kinds).map(sum).collect();
    }
}
