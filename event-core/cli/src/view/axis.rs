//! Maps the columns of the timeline to frames, at the current zoom level.

use std::ops::Range;

use super::read::files::Files;

/// The horizontal axis of the timeline, which maps each column to a range of frames.
#[derive(Clone, Copy, PartialEq)]
pub struct Axis {
    /// The first frame of the first column.
    pub start: u64,
    /// The number of frames in one column.
    pub span: u64,
    pub columns: u64,
}

impl Axis {
    /// Returns an axis that fits all frames into `columns`. If `zoom` asks for fewer frames in a column
    /// than that would take, the axis has `zoom` frames in a column, and is centred on `frame` as far
    /// as the ends of the files allow.
    pub fn new(files: &Files, frame: u64, zoom: Option<u64>, columns: u16) -> Self {
        let columns = u64::from(columns.max(1));
        let last = files.likely_last().max(frame) - files.start;
        let fitted = (last / columns).saturating_add(1);
        let bucket = bucket_span(files);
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

    /// Returns the axis along which events must be counted again, if this axis is zoomed in further
    /// than the histograms from the scan of the files can show. The result is two screens wide and
    /// starts at a multiple of one screen, so most steps from frame to frame can reuse the last count.
    pub fn close_up(&self, files: &Files) -> Option<Self> {
        (self.span < bucket_span(files)).then(|| {
            let start = self.start - (self.start - files.start) % (self.span * self.columns);
            Self { start, span: self.span, columns: 2 * self.columns }
        })
    }
}

/// Returns the number of frames in a bucket of the coarsest histogram that the scan has built.
fn bucket_span(files: &Files) -> u64 {
    files.files.iter().map(|file| file.outline().histogram.span()).max().unwrap_or(1)
}
