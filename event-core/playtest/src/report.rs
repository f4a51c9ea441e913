use std::fmt::{self, Debug, Display, Formatter};

use crate::failure::{Failure, counted};

/// What a playtest found. It displays as a summary, and then each failure's story.
#[derive(Clone, PartialEq)]
#[must_use = "a report fails no test by itself; call `assert_passed`"]
pub struct Report {
    pub(crate) seed: u64,
    pub(crate) frames: u64,
    pub(crate) failures: Vec<Failure>,
    pub(crate) never_seen: Vec<String>,
}

impl Report {
    /// One for each place that failed, in the order in which they were found.
    #[must_use]
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// The events, such as `Victory`, and the variants, such as `Item::Key`, that no run sent. The
    /// playtest says nothing about the code behind them.
    #[must_use]
    pub fn never_seen(&self) -> &[String] {
        &self.never_seen
    }

    /// How many ticks were spent on looking. A hang or a difference ends that early.
    #[must_use]
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Fails a test if anything failed.
    ///
    /// # Panics
    ///
    /// With the whole report.
    #[track_caller]
    pub fn assert_passed(&self) {
        assert!(self.failures.is_empty(), "{self}");
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (failures, frames) =
            (counted(self.failures.len() as u64, "failure"), counted(self.frames, "frame"));
        write!(f, "the playtest with seed {} found {failures} in {frames}", self.seed)?;
        if !self.never_seen.is_empty() {
            write!(f, "\nnever seen: {}", self.never_seen.join(", "))?;
        }
        self.failures.iter().try_for_each(|failure| write!(f, "\n\n{failure}"))
    }
}

/// As it displays.
impl Debug for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
