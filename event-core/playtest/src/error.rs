use std::path::PathBuf;

use event_core::{RecordingError, SchemaError};

pub type PlaytestResult<T> = Result<T, PlaytestError>;

/// The reason why a playtest could not run. A bug that the playtest finds in the game is not an error: it
/// is reported as a [`Failure`](crate::Failure).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlaytestError {
    /// No event of the registry is marked `input`.
    #[error(
        "no event is marked as an input, so there is nothing to play; put `#[event(input)]` on those \
         that a player sends"
    )]
    NoInputs,
    /// A rule of `allow` is for an event that is not marked `input`. The playtest has no bot, recording or
    /// folder that could send the event either, so the rule would never be asked.
    #[error(
        "`{name}` has a rule of `allow`, but is not marked as an input, so the search never makes one; \
         put `#[event(input)]` on it if a player sends it"
    )]
    #[non_exhaustive]
    NotAnInput {
        /// The event's name.
        name: &'static str,
    },
    /// The playtest cannot make any value that the type of one of the inputs accepts.
    #[error(
        "no value can be made for the input `{name}`; give it one with `#[event(samples = ..)]`"
    )]
    #[non_exhaustive]
    NoValue {
        /// The event's name.
        name: &'static str,
    },
    /// The schema of the registry's events cannot be built.
    #[error(transparent)]
    Schema(#[from] SchemaError),
    /// A recording cannot be read, or a new game cannot be stored.
    #[error(transparent)]
    Recording(#[from] RecordingError),
    /// The recording was made without a `Runner` and starts after frame 0, so it has no first state that a
    /// playtest can load.
    #[error(
        "the recording starts at frame {frame} with a state that only its own loop can read; record \
         with a `Runner`, or from frame 0"
    )]
    #[non_exhaustive]
    NoFirstState {
        /// The number of the recording's first frame.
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
    /// The `seed` in a recording's metadata is not a `u64`. This holds the text that was found.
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
        /// Which of your helpers panicked, such as "a bot".
        helper: &'static str,
        /// The panic's source location and message.
        panic: String,
    },
    /// The program was built with `panic = "abort"`, so the playtest cannot catch the game's panics.
    #[error(
        "a playtest must catch panics, so run it in a test or a profile with `panic = \"unwind\"`"
    )]
    PanicsAbort,
    /// A thread could not be started.
    #[error("a thread cannot be started: {0}")]
    Thread(String),
}
