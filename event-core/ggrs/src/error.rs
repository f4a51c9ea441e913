use event_core::{Mismatch, RecordingError};
use ggrs::GgrsError;

/// Why a [`Peer`](crate::Peer) could not start, or what went wrong in one `advance`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PeerError {
    /// The session would not notice that the peers have drifted apart.
    #[error(
        "the session would not notice a desync; build it with \
         `with_desync_detection_mode(DesyncDetection::On {{ interval: 60 }})`"
    )]
    DesyncDetectionIsOff,
    /// The session has run frames that the game has not.
    #[error(
        "the session has already advanced; give `Peer::new` a new one, and call only `Peer::advance`"
    )]
    SessionHasAdvanced,
    /// An input was sent past ggrs, so no other peer would get it. No frame has run.
    #[error(
        "a `{event}` waits in the game's `inputs()`, where no other peer would see it; clear them, and \
         give every input to `add_local_input`"
    )]
    #[non_exhaustive]
    InputPastGgrs {
        /// The name of its event.
        event: &'static str,
    },
    /// The game was stepped, rewound or confirmed by hand, or an earlier `advance` did not end. The match
    /// cannot go on.
    #[error(
        "the match cannot go on, since an earlier `advance` did not end or the game was moved by hand; \
         leave `step`, `rewind` and `confirm` to `Peer::advance`"
    )]
    OutOfStep,
    /// ggrs went back to a frame that it had confirmed. The match cannot go on.
    #[error(
        "ggrs went back to frame {frame}, which it had confirmed; it does so when a player has left, and \
         the others disagree on which input was the last"
    )]
    #[non_exhaustive]
    ConfirmedFrameChanged {
        /// The game's number for that frame.
        frame: u64,
    },
    /// A sync test ran a frame again, and got another game. `recorded` is from a game that was never rolled back. The
    /// test can go on.
    #[error(
        "a frame gave another game when it was run again, so the tick depends on something that the \
         state's `Clone` does not copy: {0}"
    )]
    SyncTest(Box<Mismatch>),
    /// ggrs refused to advance, as when a local player's input is missing, and no frame has run. Or a sync test
    /// found a difference that has no path.
    #[error(transparent)]
    Ggrs(#[from] GgrsError),
    /// A frame or the state could not be recorded, as in `Runner::step`. The match can go on.
    #[error(transparent)]
    Recording(#[from] RecordingError),
}
