//! The first place where two games differ, and the text that describes it.
//!
//! `dynamic::compare` finds such a place in events, and `state::compare` in states. Both word it with
//! `difference`, so that their messages look alike.

pub mod difference;

use core::fmt::{self, Display, Formatter};

use crate::printable::Printable;

/// The first place where a replayed game parted from its recording.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The frame's number. A state is the one before that frame.
    pub frame: u64,
    /// The name of the event that differs, or `None` if the difference is in the game's state.
    pub event: Option<String>,
    /// The event's place in the frame and the field that differs, such as `Damage[2].amount`. In
    /// a state it is such as `world.bodies[3].x`.
    pub path: String,
    /// What the recording has there, as text for people.
    pub recorded: String,
    /// What the game has there, as text for people. It never equals `recorded`.
    pub actual: String,
    /// Whether the frame's events of this type differ only in their order, or in the order of a
    /// collection inside them. In a state, whether a list on the path has the same elements.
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
