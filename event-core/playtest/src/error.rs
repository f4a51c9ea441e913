use std::path::PathBuf;

use event_core::{RecordingError, SchemaError};

pub type Result<T, E = PlaytestError> = std::result::Result<T, E>;

/// Why a playtest could not run. A fault of the game is no error, but a [`Failure`](crate::Failure).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlaytestError {
    /// No event of the registry is marked `input`.
    #[error(
        "no event is marked as an input, so there is nothing to play; put `#[event(input)]` on those \
         that a player sends"
    )]
    NoInputs,
    /// An input has no value that could be sent.
    #[error(
        "no value can be made for the input `{name}`; give it one with `#[event(samples = ..)]`"
    )]
    #[non_exhaustive]
    NoValue {
        /// The event's name.
        name: &'static str,
    },
    /// The registry has no schema.
    #[error(transparent)]
    Schema(#[from] SchemaError),
    /// A recording cannot be read, or a new game cannot be stored.
    #[error(transparent)]
    Recording(#[from] RecordingError),
    /// A hand-written loop's recording starts in mid-game.
    #[error(
        "the recording starts at frame {frame} with a state that only its own loop can read; record \
         with a `Runner`, or from frame 0"
    )]
    #[non_exhaustive]
    NoFirstState {
        /// The number of its first frame.
        frame: u64,
    },
    /// The rules of `allow` refused every input that was tried, so the game was never played.
    #[error(
        "the playtest could send nothing, since `allow` refused all {refused} inputs that it tried"
    )]
    #[non_exhaustive]
    NothingSent {
        /// How many inputs were tried.
        refused: u64,
    },
    /// The `seed` in a recording's metadata is not a `u64`.
    #[error("the recording's `seed` is {0:?}, but it must be a `u64` in decimal digits")]
    BadSeed(String),
    /// Something is wrong with the folder of [`keep_in`](crate::Playtest::keep_in), or with a file in it.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Folder {
        /// The folder or the file.
        path: PathBuf,
        /// What is wrong.
        cause: String,
    },
    /// A bot panicked.
    #[error("{helper} of the playtest {panic}")]
    #[non_exhaustive]
    HelperPanicked {
        /// What panicked.
        helper: &'static str,
        /// The place and the message.
        panic: String,
    },
    /// The build has `panic = "abort"`.
    #[error(
        "a playtest must catch panics, so run it in a test or a profile with `panic = \"unwind\"`"
    )]
    PanicsAbort,
    /// A thread could not be started.
    #[error("a thread cannot be started: {0}")]
    Thread(String),
}
