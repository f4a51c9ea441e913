//! Compares the states of two runners, for `diff` and `view` alike.

use event_core::inspect::State;
use event_core::{Checkpoint, CheckpointKind, Mismatch, RecordingError};

pub enum Difference {
    /// In what both states have.
    Shared(Mismatch),
    /// Only in a field that one lacks, as all states of two builds may.
    LoneField(Mismatch),
}

/// The bytes of a hand-written loop cannot be looked into, so they never differ.
pub fn compare([a, b]: [&Checkpoint; 2]) -> Result<Option<Difference>, RecordingError> {
    if a.state == b.state || [a.kind, b.kind].contains(&CheckpointKind::Manual) {
        return Ok(None);
    }
    let (a, b) = (State::of(a)?, State::of(b)?);
    let shared = a.first_shared_difference(&b).map(Difference::Shared);
    Ok(shared.or_else(|| a.first_difference(&b).map(Difference::LoneField)))
}
