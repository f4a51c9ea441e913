use std::fmt::{self, Debug, Display, Formatter};

use crate::failure::{Failure, counted};

/// What a playtest found. It displays as a summary, a table of how play went, and each failure's story.
#[derive(Clone, PartialEq)]
#[must_use = "a report fails no test by itself; call `assert_passed`"]
pub struct Report {
    pub(crate) seed: u64,
    pub(crate) frames: u64,
    pub(crate) failures: Vec<Failure>,
    pub(crate) never_seen: Vec<String>,
    pub(crate) inputs: Vec<InputCounts>,
    pub(crate) idle: InputCounts,
}

/// How the search fared with one kind of input: an event, or one variant of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputCounts {
    /// Such as `Order::Move`.
    pub kind: String,
    /// How many were sent, by the search or by a bot.
    pub sent: u64,
    /// How many were refused by a rule of `allow`, or by the input's own `Deserialize`.
    pub refused: u64,
    /// How many of those sent were watched for an effect. An input that shares its frame is not, and
    /// a large state is read in only some frames.
    pub watched: u64,
    /// How many of those watched were followed in their tick by an event or a change in the state, other
    /// than those that come in most frames with no input.
    pub had_an_effect: u64,
}

impl Report {
    pub(crate) fn empty(seed: u64) -> Self {
        let (frames, failures, never_seen, inputs, idle) = Default::default();
        Self { seed, frames, failures, never_seen, inputs, idle }
    }

    /// How play went, for each kind of input. One that is never sent, or never has an effect, was not tested.
    #[must_use]
    pub fn inputs(&self) -> &[InputCounts] {
        &self.inputs
    }

    /// One for each way in which the game failed, in the order in which they were found.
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

    /// How many ticks were spent on looking. A hang, an abort or a difference ends that early.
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
        let failures = counted(self.failures.len() as u64, "failure");
        let frames = counted(self.frames, "frame");
        write!(f, "the playtest with seed {} found {failures} in {frames}", self.seed)?;
        let rows = self.inputs.iter().chain([&self.idle]).filter(|_| self.frames > 0);
        let width = rows.clone().map(|row| row.kind.chars().count()).max().unwrap_or(0);
        if width > 0 {
            write!(f, "\n  {:width$} {:>9} {:>9}  had an effect", "input", "sent", "refused")?;
        }
        for InputCounts { kind, sent, refused, watched, had_an_effect } in rows {
            write!(f, "\n  {kind:width$} {sent:>9} {refused:>9}  {had_an_effect} of {watched}")?;
        }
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
