//! Which frames each column of the timeline stands for.

use std::ops::Range;

use super::read::files::Files;

#[derive(Clone, Copy, PartialEq)]
pub struct Axis {
    /// The first frame of the first column.
    pub start: u64,
    /// The frames in a column.
    pub span: u64,
    pub columns: u64,
}

impl Axis {
    /// All the frames, or with a `zoom` of that many to a column, those around `frame`.
    pub fn new(files: &Files, frame: u64, zoom: Option<u64>, columns: u16) -> Self {
        let (columns, last) =
            (u64::from(columns.max(1)), files.likely_last().max(frame) - files.start);
        let (fitted, bucket) = ((last / columns).saturating_add(1), bucket_span(files));
        let Some(span) = zoom.filter(|&span| span < fitted) else {
            let span = fitted.div_ceil(bucket).saturating_mul(bucket);
            return Self { start: files.start, span, columns };
        };
        let centred = ((frame - files.start) / span).saturating_sub(columns / 2);
        let skipped = centred.min((last / span).saturating_sub(columns - 1));
        Self { start: files.start + skipped * span, span, columns }
    }

    pub fn frames(&self, column: u64) -> Range<u64> {
        let start = |column| self.start.saturating_add(self.span.saturating_mul(column));
        start(column)..start(column + 1)
    }

    pub fn column(&self, frame: u64) -> u64 {
        (frame - self.start) / self.span
    }

    /// If the outlines are too coarse for this axis, the columns to count afresh. They reach past
    /// the screen, so that most steps need no new count.
    pub fn close_up(&self, files: &Files) -> Option<Self> {
        (self.span < bucket_span(files)).then(|| {
            let start = self.start - (self.start - files.start) % (self.span * self.columns);
            Self { start, span: self.span, columns: 2 * self.columns }
        })
    }
}

fn bucket_span(files: &Files) -> u64 {
    files.files.iter().map(|file| file.outline().tally.span()).max().unwrap_or(1)
}
