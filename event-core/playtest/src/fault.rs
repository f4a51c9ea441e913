//! What can end a play early.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use event_core::{CodecError, RecordingError};

use crate::error::PlaytestError;
use crate::play::Script;

/// Something that the game did wrong.
#[derive(Clone, PartialEq)]
pub struct Fault {
    pub kind: FaultKind,
    /// With the kind, this tells one fault from another. For a panic it is a place in the source.
    pub place: String,
    pub message: String,
    /// Whether it came from saving the game, and not from a tick.
    pub is_in_a_save: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FaultKind {
    Panic,
    Hang,
    /// A `Runner` could not record a frame or save the game.
    Unrecordable,
    /// Two games parted, though they had the same inputs.
    Difference,
}

impl Fault {
    pub fn new(kind: FaultKind, place: String, message: String) -> Self {
        Self { kind, place, message, is_in_a_save: false }
    }

    pub fn hang(limit: Duration) -> Self {
        let message = format!("a tick did not return within {limit:?}");
        Self::new(FaultKind::Hang, String::new(), message)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (self.kind, &self.place) == (other.kind, &other.place)
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.kind {
            FaultKind::Panic => write!(f, "panicked at {}: {}", self.place, self.message),
            FaultKind::Unrecordable => write!(f, "the game cannot be recorded: {}", self.message),
            FaultKind::Hang | FaultKind::Difference => f.write_str(&self.message),
        }
    }
}

/// A fault, with the plays that led to it: from a first state, and from any later one.
pub struct Sighting {
    pub fault: Fault,
    pub scripts: Vec<Script>,
}

/// A path such as `bodies[3].x` without its indices and keys, which change from play to play.
pub fn without_indices(path: &str) -> String {
    path.split('[').map(|piece| piece.rsplit(']').next().unwrap_or_default()).collect()
}

pub enum Stop {
    Fault(Fault),
    Error(PlaytestError),
}

impl Stop {
    /// For `?`, in a function that returns the fault and passes the error on.
    pub fn into_fault(self) -> Result<Fault, PlaytestError> {
        match self {
            Self::Fault(fault) => Ok(fault),
            Self::Error(error) => Err(error),
        }
    }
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
