//! What can end a play early.

use std::fmt::{self, Display, Formatter};

use event_core::{CodecError, RecordingError};

use crate::error::PlaytestError;
use crate::play::Script;

/// Something that the game did wrong.
#[derive(Clone, PartialEq)]
pub struct Fault {
    pub kind: FaultKind,
    /// With the kind and the callers, this tells one fault from another.
    pub place: String,
    /// For a panic, lines that say how the game came to that place.
    pub callers: Vec<String>,
    pub message: String,
    pub stage: Stage,
}

/// What was running when the game failed.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Tick,
    /// A rule of `allow`, which was asked about the play's last input.
    Rule,
    Save,
    OtherThread,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FaultKind {
    Panic,
    Hang,
    /// The game ended the process.
    Abort,
    /// A `Runner` could not record a frame or save the game.
    Unrecordable,
    /// Two games parted, though they had the same inputs.
    Difference,
}

impl Fault {
    pub fn new(kind: FaultKind, place: String, message: String) -> Self {
        Self { kind, place, callers: Vec::new(), message, stage: Stage::Tick }
    }

    /// Whether the frame that fails must never be run again in this process.
    pub fn is_fatal(&self) -> bool {
        matches!(self.kind, FaultKind::Hang | FaultKind::Abort)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (self.kind, &self.place, &self.callers) == (other.kind, &other.place, &other.callers)
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.kind {
            FaultKind::Panic => write!(f, "panicked at {}: {}", self.place, self.message),
            FaultKind::Unrecordable => write!(f, "the game cannot be recorded: {}", self.message),
            _ => f.write_str(&self.message),
        }
    }
}

/// A fault, with the play that led to it.
#[derive(Clone)]
pub struct Sighting {
    pub fault: Fault,
    pub script: Script,
}

/// A path such as `bodies[3].x` without its indices and keys, which change from play to play.
pub fn without_indices(path: &str) -> String {
    path.split('[').map(|piece| piece.rsplit(']').next().unwrap_or_default()).collect()
}

pub enum Stop {
    Fault(Fault),
    Error(PlaytestError),
}

impl From<PlaytestError> for Stop {
    fn from(error: PlaytestError) -> Self {
        Self::Error(error)
    }
}

impl From<CodecError> for Stop {
    fn from(error: CodecError) -> Self {
        let (place, message) = (without_indices(error.path()), error.to_string());
        Self::Fault(Fault::new(FaultKind::Unrecordable, place, message))
    }
}

/// A runner's frames count on from play to play, so their numbers are left out.
impl From<RecordingError> for Stop {
    fn from(error: RecordingError) -> Self {
        match error {
            RecordingError::Frame { error, .. }
            | RecordingError::Checkpoint { error, .. }
            | RecordingError::Store(error) => error.into(),
            other => Self::Error(other.into()),
        }
    }
}
