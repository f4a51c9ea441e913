//! Opens the states of two runners to compare them, for `diff` and `view` alike.

use event_core::inspect::State;
use event_core::{Checkpoint, CheckpointKind, RecordingError};

/// `None` if they cannot differ: their bytes are the same, or one has those of a hand-written loop,
/// which cannot be looked into.
pub fn open_pair([a, b]: [&Checkpoint; 2]) -> Result<Option<[State; 2]>, RecordingError> {
    if a.state == b.state || [a.kind, b.kind].contains(&CheckpointKind::Manual) {
        return Ok(None);
    }
    Ok(Some([State::of(a)?, State::of(b)?]))
}
