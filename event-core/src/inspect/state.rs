//! The state in a runner's checkpoint or save, for a tool that has none of the game's code.

use core::fmt::{self, Debug, Display, Formatter};

use serde::{Serialize, Serializer};

use crate::encoding::error::CodecError;
use crate::mismatch::Mismatch;
use crate::record::{Checkpoint, CheckpointKind, RecordingError};
use crate::state::save_file::{Unpacked, unpack};
use crate::state::{
    Document, Indented, Node, encode_to_compare, first_difference, first_shared_difference, follow,
    open_saved_timers,
};

/// The state of a game at a [`Runner`](crate::Runner)'s checkpoint or in its save, or a part of it, read by the names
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
    frame: Option<u64>,
    document: Document<'static>,
}

impl State {
    /// Opens a checkpoint.
    ///
    /// # Errors
    ///
    /// If it is [`Manual`](CheckpointKind::Manual), or its state cannot be read.
    pub fn of(checkpoint: &Checkpoint) -> Result<Self, RecordingError> {
        let frame = checkpoint.frame;
        let opened = if checkpoint.kind == CheckpointKind::Manual {
            Err(CodecError::unsupported(
                "it holds bytes in the game's own format; only a `Runner` stores a state with its names",
            ))
        } else {
            Self::open(&checkpoint.state)
        };
        let opened = opened.map_err(|error| RecordingError::Checkpoint { frame, error })?;
        Ok(Self { frame: Some(frame), ..opened })
    }

    /// Opens what [`Runner::save`](crate::Runner::save) returned.
    ///
    /// # Errors
    ///
    /// [`Load`](RecordingError::Load) if it is damaged, or is no such save.
    pub fn of_save(save: &[u8]) -> Result<Self, RecordingError> {
        Self::open(save).map_err(RecordingError::Load)
    }

    /// A state as it is now, to compare with another that was taken this way. It holds what a
    /// [`Checksum`](crate::Checksum) covers, and has no frame number.
    ///
    /// # Errors
    ///
    /// [`Store`](RecordingError::Store) if it cannot be encoded.
    pub fn of_value(state: &impl Serialize) -> Result<Self, RecordingError> {
        let document =
            encode_to_compare(state).and_then(Document::of).map_err(RecordingError::Store)?;
        Ok(Self { frame: None, document })
    }

    fn open(save: &[u8]) -> Result<Self, CodecError> {
        let Unpacked { frame, contents } = unpack(save)?;
        let stored = Document::of(contents)?;
        let document = open_saved_timers(stored.root()).map_or(Ok(stored), Document::of)?;
        Ok(Self { frame, document })
    }

    /// The number of the frame that comes next. A save of release 0.2 has none.
    #[must_use]
    pub fn frame(&self) -> Option<u64> {
        self.frame
    }

    /// The part at a path, as a [`Mismatch`] has it: `.field`, `[3]` in a list or a tuple, `[key]`
    /// in a map, and `::Variant`.
    ///
    /// # Errors
    ///
    /// With what is there instead, if the path leads nowhere.
    pub fn at(&self, path: &str) -> Result<Self, CodecError> {
        let document = Document::of(follow(self.node(), path)?.bytes().to_vec())?;
        Ok(Self { frame: self.frame, document })
    }

    /// Compares this, as `recorded`, with `other`, as `actual`. Fields go by their names, and
    /// nothing is migrated.
    #[must_use]
    pub fn first_difference(&self, other: &Self) -> Option<Mismatch> {
        first_difference(self.frame.unwrap_or(0), [self.node(), other.node()], None)
    }

    /// The same, but it passes over a field that only one side has, as after a change of build.
    #[must_use]
    pub fn first_shared_difference(&self, other: &Self) -> Option<Mismatch> {
        first_shared_difference(self.frame.unwrap_or(0), [self.node(), other.node()])
    }

    fn node(&self) -> Node<'_> {
        self.document.root()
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
