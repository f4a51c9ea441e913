//! The state in a runner's checkpoint, for a tool that has none of the game's code.

use core::fmt::{self, Debug, Display, Formatter};

use serde::{Serialize, Serializer};

use super::save_file::unpack;
use super::state::{
    Indented, Node, first_difference, first_shared_difference, follow, open_saved_timers,
};
use crate::encoding::error::CodecError;
use crate::record::{Checkpoint, CheckpointKind, Mismatch, RecordingError};

/// The state of a game at a [`Runner`](crate::Runner)'s checkpoint, or a part of it, read by the names
/// that are stored with it.
///
/// It displays as one line that looks like Rust, or with `{:#}` as indented lines. Control characters
/// are escaped. It serializes as a [`Value`](crate::inspect::Value) does.
///
/// # Example: look at a field
///
/// ```
/// use event_core::inspect::{Reader, State};
/// # use event_core::{Runner, Simulation};
/// # event_core::events!(<>);
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Game { scores: Vec<u32> }
/// # impl Simulation for Game {
/// #     type Events = Events;
/// #     fn tick(&mut self, _: &mut Events) {}
/// # }
///
/// let runner = Runner::new(Game { scores: vec![3, 9] })?;
/// let file = runner.reporter().write_to(Vec::new(), &[])?;
///
/// let state = State::of(&Reader::new(file.as_slice())?.checkpoint()?.unwrap())?;
/// assert_eq!(state.to_string(), "{ scores: [3, 9] }");
/// assert_eq!(state.at("scores[1]")?.to_string(), "9");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct State {
    frame: u64,
    /// Known to be one [`Node`].
    bytes: Vec<u8>,
}

impl State {
    /// Opens a checkpoint.
    ///
    /// # Errors
    ///
    /// If it is [`Manual`](CheckpointKind::Manual), or its state cannot be read.
    pub fn of(checkpoint: &Checkpoint) -> Result<Self, RecordingError> {
        let open = || {
            if checkpoint.kind == CheckpointKind::Manual {
                return Err(CodecError::unsupported(
                    "it holds bytes in the game's own format; only a `Runner` stores a state with \
                     its names",
                ));
            }
            let mut contents = unpack(&checkpoint.state)?;
            let state = Node::take(&mut contents.as_slice())?;
            if let Some(opened) = open_saved_timers(state) {
                // Their events nest deeper than their bytes did.
                Node::take(&mut opened.as_slice())?;
                return Ok(opened);
            }
            contents.truncate(state.bytes().len());
            Ok(contents)
        };
        let frame = checkpoint.frame;
        Ok(Self {
            frame,
            bytes: open().map_err(|error| RecordingError::Checkpoint { frame, error })?,
        })
    }

    /// The part at a path, as a [`Mismatch`] has it: `.field`, `[3]` in a list or a tuple, `[key]`
    /// in a map, and `::Variant`.
    ///
    /// # Errors
    ///
    /// With what is there instead, if the path leads nowhere.
    pub fn at(&self, path: &str) -> Result<Self, CodecError> {
        Ok(Self { frame: self.frame, bytes: follow(self.node(), path)?.bytes().to_vec() })
    }

    /// Compares this, as `recorded`, with `other`, as `actual`. Fields go by their names, and
    /// nothing is migrated.
    #[must_use]
    pub fn first_difference(&self, other: &Self) -> Option<Mismatch> {
        first_difference(self.frame, [self.node(), other.node()], None)
    }

    /// The same, but it passes over a field that only one side has, as after a change of build.
    #[must_use]
    pub fn first_shared_difference(&self, other: &Self) -> Option<Mismatch> {
        first_shared_difference(self.frame, [self.node(), other.node()])
    }

    fn node(&self) -> Node<'_> {
        Node::checked_before(&self.bytes)
    }
}

impl Display for State {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if f.alternate() {
            write!(f, "{}", Indented(self.node()))
        } else {
            write!(f, "{}", self.node())
        }
    }
}

impl Debug for State {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.node().serialize(out)
    }
}
