use event_core::{Mismatch, RecordingError};
use ggrs::GgrsError;

/// An error from creating a [`Peer`](crate::Peer), or from one call of its `advance`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PeerError {
    /// The session was built without desync detection, so it would not notice that the peers' games differ.
    #[error(
        "the session would not notice a desync; build it with \
         `with_desync_detection_mode(DesyncDetection::On {{ interval: 60 }})`"
    )]
    DesyncDetectionIsOff,
    /// The session that was given to `Peer::new` has already advanced, so it is ahead of the game.
    #[error(
        "the session has already advanced; give `Peer::new` a new one, and call only `Peer::advance`"
    )]
    SessionHasAdvanced,
    /// An input was sent directly to the game and not through ggrs, so no other peer would get it. This
    /// `advance` ran no frame.
    #[error(
        "a `{event}` waits in the game's `inputs()`, where no other peer would see it; clear them, and \
         give every input to `add_local_input`"
    )]
    #[non_exhaustive]
    InputPastGgrs {
        /// The name of the input's event type.
        event: &'static str,
    },
    /// The game and the session are out of step. Either the game was stepped, rewound or confirmed outside
    /// `Peer::advance`, or an earlier `advance` was cut short, as by a panic. The match cannot go on.
    #[error(
        "the match cannot go on, since an earlier `advance` did not end or the game was moved by hand; \
         leave `step`, `rewind` and `confirm` to `Peer::advance`"
    )]
    OutOfStep,
    /// ggrs asked to roll back to a frame that it had already confirmed. The match cannot go on.
    #[error(
        "ggrs went back to frame {frame}, which it had confirmed; it does so when a player has left, and \
         the others disagree on which input was the last"
    )]
    #[non_exhaustive]
    ConfirmedFrameChanged {
        /// The frame that ggrs rolled back to, as the game numbers its frames and not as the session does.
        frame: u64,
    },
    /// A sync test rolled back and ran a frame again, and the result was different. In the mismatch,
    /// `recorded` is the value from a game that was never rolled back. The test can go on.
    #[error(
        "a frame gave another game when it was run again, so the tick depends on something that the \
         state's `Clone` does not copy: {0}"
    )]
    SyncTest(Box<Mismatch>),
    /// ggrs refused to advance, as when a local player's input is missing, and no frame has run. A sync test
    /// also returns this variant, with `MismatchedChecksum`, if the checksums differ and it cannot find a
    /// field that does.
    #[error(transparent)]
    Ggrs(#[from] GgrsError),
    /// The game could not run or rewind to a frame that ggrs asked for, as when it has panicked earlier
    /// (`Panicked`) or too many frames wait to be confirmed (`TooManyGuesses`). The match cannot go on.
    #[error("the match cannot go on, since the game cannot run a frame: {0}")]
    CannotRun(RecordingError),
    /// A frame or the state could not be recorded, as in `Runner::step`. The match can go on.
    #[error(transparent)]
    Recording(#[from] RecordingError),
}
