//! Finds the events of another build in this one, for its packets and its recordings alike.

use crate::schema::{ChangeKind, Changes, Schema};

/// Where the events of a block go.
#[derive(Clone, Copy)]
pub struct Route {
    /// The type's place in the codec's table.
    pub index: usize,
    /// The version that the block was written at.
    pub version: u32,
}

/// For each event of the other build, its place in this one.
pub type Routes = [Option<Route>];

/// Routes the events that `is_read` names. The error has the changes that this build cannot read.
pub fn find_routes(
    other: &Schema,
    own: &Schema,
    is_read: &dyn Fn(&str) -> bool,
    skips_unknown: bool,
) -> Result<Box<Routes>, Changes> {
    let mut changes = own.changes_from(&other.as_written(is_read));
    changes.0.retain(|change| {
        change.breaks_recordings() && !(skips_unknown && change.kind == ChangeKind::EventRemoved)
    });
    if !changes.is_empty() {
        return Err(changes);
    }
    let routes = other.events.iter().map(|event| {
        let index = own.position(&event.name).filter(|_| is_read(&event.name))?;
        Some(Route { index, version: event.version })
    });
    Ok(routes.collect())
}
