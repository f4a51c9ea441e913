//! Decodes the states in two recordings' checkpoints, so that `diff` and `view` can compare them.

use event_core::inspect::State;
use event_core::{Checkpoint, CheckpointKind, RecordingError};

/// Decodes the game states in two checkpoints, so that they can be compared. Returns `None` if there is
/// nothing to compare: either their bytes are equal, or a checkpoint was written by a hand-written game
/// loop and not by a runner, so its format is unknown.
pub fn open_pair([a, b]: [&Checkpoint; 2]) -> Result<Option<[State; 2]>, RecordingError> {
    if a.state == b.state || [a.kind, b.kind].contains(&CheckpointKind::Manual) {
        return Ok(None);
    }
    Ok(Some([State::of(a)?, State::of(b)?]))
}
