//! The things that can end a play early: a fault of the game, or an error of the playtest.

use std::fmt::{self, Display, Formatter};

use event_core::{CodecError, RecordingError};

use crate::error::PlaytestError;
use crate::play::Script;

/// Something that the game did wrong, such as a panic or a hang. The public `Failure` adds the play that
/// causes it.
#[derive(Clone, PartialEq)]
pub struct GameFault {
    pub kind: FaultKind,
    /// The source location of a panic, or the path of a value that differs or cannot be stored. Two faults
    /// count as the same bug if their kind, place and callers are equal.
    pub place: String,
    /// For a panic, lines of text that describe the nearest callers, such as `called from src/shop.rs:9:5`.
    pub callers: Vec<String>,
    pub message: String,
    pub stage: Stage,
    /// Whether the game that failed may have held data from an earlier play, in fields that its `restore`
    /// keeps.
    pub is_in_reused_game: bool,
}

/// What was running when the game failed.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Tick,
    /// An invariant, after a tick.
    Invariant,
    /// A rule of `allow`, while it was checking the play's last input.
    Rule,
    /// The serialization of the game, for a save, a restore point or a reading of its state.
    Save,
    /// A thread or a rayon job that a tick had started.
    OtherThread,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FaultKind {
    Panic,
    Hang,
    /// The game aborted the process.
    Abort,
    /// A `Runner` could not record a frame or save the game.
    Unrecordable,
    /// Two games had the same inputs, but their states or events came to differ.
    Difference,
}

impl GameFault {
    pub fn new(kind: FaultKind, place: String, message: String) -> Self {
        Self {
            kind,
            place,
            callers: Vec::new(),
            message,
            stage: Stage::Tick,
            is_in_reused_game: false,
        }
    }

    /// Returns whether the fault is a hang or an abort. The frame that caused such a fault must never be
    /// run again in this process.
    pub fn is_fatal(&self) -> bool {
        matches!(self.kind, FaultKind::Hang | FaultKind::Abort)
    }

    /// Returns whether two faults count as the same bug. Their messages may differ, since those often
    /// contain values.
    pub fn is_same(&self, other: &Self) -> bool {
        (self.kind, &self.place, &self.callers) == (other.kind, &other.place, &other.callers)
    }
}

impl Display for GameFault {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.kind {
            FaultKind::Panic => write!(f, "panicked at {}: {}", self.place, self.message),
            FaultKind::Unrecordable => write!(f, "the game cannot be recorded: {}", self.message),
            _ => f.write_str(&self.message),
        }
    }
}

/// One occurrence of a fault: the fault, and the script that caused it.
#[derive(Clone)]
pub struct Sighting {
    pub fault: GameFault,
    pub script: Script,
}

/// Removes the indices and keys from a path, so that `bodies[3].x` becomes `bodies.x`. They vary from play
/// to play, and would make one bug look like several.
pub fn without_indices(path: &str) -> String {
    path.split('[').map(|piece| piece.rsplit(']').next().unwrap_or_default()).collect()
}

/// Why a play ended early.
pub enum Stop {
    /// The game failed, which is a result of the playtest.
    Fault(GameFault),
    /// The playtest itself cannot continue.
    Error(PlaytestError),
}

impl From<PlaytestError> for Stop {
    fn from(error: PlaytestError) -> Self {
        Self::Error(error)
    }
}

impl From<CodecError> for Stop {
    fn from(error: CodecError) -> Self {
        let place = without_indices(error.path());
        let message = error.to_string();
        Self::Fault(GameFault::new(FaultKind::Unrecordable, place, message))
    }
}

/// Turns an error in storing the game into a fault of the game, and any other error into an error of the
/// playtest. The fault omits the error's frame number, because a runner that is reused keeps counting
/// frames from one play to the next.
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
