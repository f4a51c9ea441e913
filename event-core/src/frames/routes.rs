//! Maps the events of another build's schema to this build's events, to read that build's packets and
//! recordings.

use crate::schema::{ChangeKind, Changes, Schema};

/// Says how to decode a block (the encoded events of one type in one frame): as which of this build's events,
/// and from which version.
#[derive(Clone, Copy)]
pub struct Route {
    /// The index of the event in this build's table, `FrameCodec::table`.
    pub index: usize,
    /// The version that the block was written at.
    pub version: u32,
}

/// For each event in another build's schema, which of this build's events to decode it as, or `None` if this
/// build lacks the event or does not read it.
pub type Routes = [Option<Route>];

/// Returns the index in this build's table of each event that has a route.
#[cfg(feature = "record")]
pub fn routed_types(routes: &Routes) -> impl Iterator<Item = usize> {
    routes.iter().flatten().map(|route| route.index)
}

/// Matches the events of the schema `other` to those of `own` by name, and returns for each a `Route`, which
/// says how this build decodes it. Only events for whose name `is_read` returns true are compared and get a
/// route.
///
/// The error lists the changes that keep this build from reading those events. With `skips_unknown`, an
/// event that `own` lacks is not an error, and gets no route.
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
