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
    /// Returns an axis that fits all frames into `columns` columns, unless `zoom`, a number of frames per
    /// column, is too small for that. The axis then has `zoom` frames per column, and is centred on `frame`
    /// as far as the ends of the files allow.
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

    /// Returns the axis for which to count events again, or `None` if the whole-file histograms are fine
    /// enough for this zoom level. The result has the same zoom, is two screens wide, and starts a whole
    /// number of screens after the first frame. So most steps from frame to frame can reuse the last count.
    pub fn close_up(&self, files: &Files) -> Option<Self> {
        (self.span < bucket_span(files)).then(|| {
            let start = self.start - (self.start - files.start) % (self.span * self.columns);
            Self { start, span: self.span, columns: 2 * self.columns }
        })
    }
}

/// Returns how many frames are counted together in one bucket of a file's histogram. With two files, it is
/// the larger number.
fn bucket_span(files: &Files) -> u64 {
    files.files.iter().map(|file| file.outline().histogram.span()).max().unwrap_or(1)
}
