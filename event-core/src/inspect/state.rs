//! Reads the state in a runner's checkpoint or save, for a tool that has none of the game's code.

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

/// The state of a game, or a part of that state, from a [`Runner`](crate::Runner)'s checkpoint or save.
/// It is read without the game's types, using the field names that are stored with it.
///
/// It displays as one line that looks like Rust, or with `{:#}` as indented lines. Control characters are
/// escaped. It serializes in the same form as a [`Value`](crate::inspect::Value).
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
    /// Opens the state in a checkpoint.
    ///
    /// # Errors
    ///
    /// If the checkpoint is [`Manual`](CheckpointKind::Manual), or its state cannot be read.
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

    /// Opens the state in the bytes that [`Runner::save`](crate::Runner::save) returned.
    ///
    /// # Errors
    ///
    /// [`Load`](RecordingError::Load) if the bytes are damaged, or are not a runner's save.
    pub fn of_save(save: &[u8]) -> Result<Self, RecordingError> {
        Self::open(save).map_err(RecordingError::Load)
    }

    /// Captures a state that is in memory, to compare it with another that was captured by this function.
    /// The result holds the data that a [`Checksum`](crate::Checksum) covers, and has no frame number.
    ///
    /// # Errors
    ///
    /// [`Store`](RecordingError::Store) if the state cannot be encoded.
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

    /// Returns the number of the frame that comes after this state. It is `None` for a save of release
    /// 0.2, and for a state from `of_value`.
    #[must_use]
    pub fn frame(&self) -> Option<u64> {
        self.frame
    }

    /// Returns the part of the state at `path`. Paths are written as in a [`Mismatch`]: `.field` in a
    /// struct, `[3]` in a list or a tuple, `[key]` in a map, and `::Variant` in an enum.
    ///
    /// # Errors
    ///
    /// If the state has nothing at `path`. The error says what it has instead.
    pub fn at(&self, path: &str) -> Result<Self, CodecError> {
        let document = Document::of(follow(self.node(), path)?.bytes().to_vec())?;
        Ok(Self { frame: self.frame, document })
    }

    /// Returns the first difference between this state, as `recorded`, and `other`, as `actual`. Fields
    /// are paired by name, and nothing is migrated.
    #[must_use]
    pub fn first_difference(&self, other: &Self) -> Option<Mismatch> {
        first_difference(self.frame.unwrap_or(0), [self.node(), other.node()], None)
    }

    /// Returns the first difference between this state, as `recorded`, and `other`, as `actual`, skipping
    /// any field that only one of them has. Use it to compare the states of builds that have added or
    /// removed fields.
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
