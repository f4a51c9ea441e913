//! Finds the events of a recording in this build.

use super::error::RecordingError;
use crate::packet::Route;
use crate::schema::{ChangeKind, Schema};

/// For each event of a recording, its place in this build.
pub type Routes = [Option<Route>];

pub fn find_routes(
    recorded: &Schema,
    current: &Schema,
    skips_unknown: bool,
) -> Result<Box<Routes>, RecordingError> {
    let recorded = recorded.as_written(&|_| true);
    let mut changes = current.changes_from(&recorded);
    changes.0.retain(|change| {
        change.breaks_recordings() && !(skips_unknown && change.kind == ChangeKind::EventRemoved)
    });
    if !changes.is_empty() {
        return Err(RecordingError::Incompatible(changes));
    }
    Ok((recorded.events.iter())
        .map(|event| Some(Route { index: current.position(&event.name)?, version: event.version }))
        .collect())
}
