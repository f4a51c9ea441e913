//! Describes the first difference between two games.
//!
//! `dynamic::compare` finds such a difference in events, and `state::compare` finds one in states. Both
//! build their text with the helpers in `difference`, so that their messages look alike.

pub mod difference;

use core::fmt::{self, Display, Formatter};

use crate::printable::Printable;

/// The first difference between a replayed game and its recording.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The number of the frame that differs. If the difference is in the state, it is in the state before
    /// this frame.
    pub frame: u64,
    /// The name of the event that differs, or `None` if the difference is in the game's state.
    pub event: Option<String>,
    /// The path to the value that differs. For an event it includes the event's index among those of its
    /// type in the frame, as in `Damage[2].amount`. For a state it looks like `world.bodies[3].x`.
    pub path: String,
    /// The value that the recording has at `path`, as text for people.
    pub recorded: String,
    /// The value that the game has at `path`, as text for people. It never equals `recorded`.
    pub actual: String,
    /// For an event, whether the frame's events of that type differ only in their order, or in the order
    /// of a collection inside them. For a state, whether a list along `path` has the same elements in
    /// another order.
    pub is_reordered: bool,
}

impl Display for Mismatch {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let Self { frame, path, recorded, actual, .. } = self;
        let [path, recorded, actual] = [path, recorded, actual].map(Printable);
        if self.event.is_none() {
            formatter.write_str("the state before ")?;
        }
        write!(
            formatter,
            "frame {frame} differs at `{path}`: recorded {recorded}, but got {actual}"
        )?;
        if self.is_reordered {
            formatter.write_str(
                "; only the order differs, which is likely that of a hash map or a hash set, so \
                 use `BTreeMap` or `BTreeSet`",
            )?;
        }
        Ok(())
    }
}

impl core::error::Error for Mismatch {}
