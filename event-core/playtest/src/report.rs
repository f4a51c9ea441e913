use std::fmt::{self, Debug, Display, Formatter};

use event_core::inspect::printable;

use crate::failure::{Failure, counted};

/// The result of a playtest. Printing it shows a summary, a table of the inputs that were sent, any
/// warnings, and the story of each failure.
#[derive(Clone, PartialEq)]
#[must_use = "a report fails no test by itself; call `assert_passed`"]
pub struct Report {
    pub(crate) seed: u64,
    pub(crate) frames: u64,
    pub(crate) failures: Vec<Failure>,
    pub(crate) never_seen: Vec<String>,
    /// Things that are no failure, but that may have hidden one.
    pub(crate) warnings: Vec<String>,
    pub(crate) inputs: Vec<InputCounts>,
    /// The counts for the frames that had no input.
    pub(crate) idle: InputCounts,
}

/// Statistics about one kind of input in a playtest. A kind is a type of event, or one variant of an enum
/// in that type.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputCounts {
    /// The name of the kind, such as `Order::Move`.
    pub kind: String,
    /// How many inputs of this kind were sent, by the search or by a bot.
    pub sent: u64,
    /// How many inputs of this kind were refused, by a rule of `allow` or by the type's own `Deserialize`.
    pub refused: u64,
    /// How many of the sent inputs were checked for an effect. An input is not checked if it shares its
    /// frame with another input. A large state is read in only some frames, so then fewer inputs are
    /// checked.
    pub watched: u64,
    /// How many of the `watched` inputs had an effect: their tick sent an event or changed the state.
    /// Events and changes that are also common in frames with no input do not count.
    pub had_an_effect: u64,
}

impl Report {
    pub(crate) fn empty(seed: u64) -> Self {
        Self {
            seed,
            frames: 0,
            failures: Vec::new(),
            never_seen: Vec::new(),
            warnings: Vec::new(),
            inputs: Vec::new(),
            idle: InputCounts::default(),
        }
    }

    /// Returns the statistics for each kind of input. If a kind was never sent, or never had an effect, the
    /// playtest did not test it.
    #[must_use]
    pub fn inputs(&self) -> &[InputCounts] {
        &self.inputs
    }

    /// Returns one failure for each distinct way in which the game failed, in the order in which they were
    /// found.
    #[must_use]
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// Returns the names of the events (such as `Victory`) and the variants (such as `Item::Key`) that were
    /// never sent during the playtest. The code that sends or handles them was not tested.
    #[must_use]
    pub fn never_seen(&self) -> &[String] {
        &self.never_seen
    }

    /// Returns how many ticks were spent on searching. This is less than the budget if a hang, an abort or
    /// a difference between two runs ended the search early.
    #[must_use]
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Asserts that the playtest found no failure.
    ///
    /// # Panics
    ///
    /// If there is a failure. The panic's message is the whole report.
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
        for warning in &self.warnings {
            write!(f, "\nwarning: {}", printable(warning))?;
        }
        self.failures.iter().try_for_each(|failure| write!(f, "\n\n{failure}"))
    }
}

/// Prints the same text as `Display`.
impl Debug for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
