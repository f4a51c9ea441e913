//! Matches the queues of a saved registry with this build's queues.
//!
//! A *stub* is a transient event that the user lists under the name of a removed event, to say that the
//! saved events of that name are to be discarded.

use std::collections::BTreeMap;

use super::form::SavedQueue;
use super::queues::OwnQueue;
use crate::encoding::error::{CodecError, Result, Step};

/// Returns, for each of this build's `queues`, the saved queue to load it from, or `None` if there is no
/// certain match. `queues` must be sorted by name. It fails if saved events would be lost without the user
/// asking for that.
///
/// Queues are matched by their event's name, but transient events may share a name. If either build has
/// several queues with one name, this build's queue that is not transient is matched with the saved one that
/// is not. The rest are matched by the names of their fields in the registry.
pub fn pair<'a>(
    queues: &[OwnQueue],
    saved: &'a [SavedQueue],
) -> Result<Vec<Option<&'a SavedQueue>>> {
    let mut by_name = by_name(saved)?;
    let mut sources = Vec::new();
    for own in queues.chunk_by(|a, b| a.listing.name == b.listing.name) {
        let saved = by_name.remove(own[0].listing.name).unwrap_or_default();
        let stored = saved.iter().copied().find(|saved| saved.events.is_some());
        let stays_stored = own.iter().any(|queue| queue.stored.is_some());
        let paired = Vec::from_iter(own.iter().map(|queue| {
            match (own, &saved[..]) {
                ([_], &[only]) => Some(only),
                _ if queue.stored.is_some() && stored.is_some() => stored,
                _ => (saved.iter().copied())
                    .filter(|saved| !stays_stored || saved.events.is_none())
                    .find(|saved| saved.field == queue.listing.field),
            }
        }));
        if !stays_stored && !has_stub(own, &paired, &saved) {
            stored.into_iter().try_for_each(check_removed)?;
        }
        sources.extend(paired);
    }
    by_name.into_values().flatten().try_for_each(check_removed)?;
    Ok(sources)
}

/// Returns whether one of this build's transient queues `own` is a stub: an event that the user lists in
/// order to discard the saved events of its name.
///
/// All queues in `own` and `saved` have the same name. `paired` has the saved queue that each of `own` was
/// matched with.
fn has_stub(own: &[OwnQueue], paired: &[Option<&SavedQueue>], saved: &[&SavedQueue]) -> bool {
    let is_transient = |saved: &SavedQueue| saved.events.is_none();
    // A transient event that the saving build already had was not added to discard saved events, so it is not
    // a stub. If a saved transient queue matches none of `own`, its event may only have moved to another
    // field. Then only an explicit `#[event(name = "..")]` proves that a queue is a stub.
    let count_transient =
        |queues: &[&SavedQueue]| queues.iter().filter(|it| is_transient(it)).count();
    let found = Vec::from_iter(paired.iter().copied().flatten());
    let has_moved = count_transient(&found) < count_transient(saved);
    own.iter().zip(paired).any(|(queue, source)| match source {
        Some(source) if is_transient(source) => false,
        Some(_) => queue.is_named || !has_moved,
        None => queue.is_named || count_transient(saved) == 0,
    })
}

/// Fails if the saved `queue`, whose event this build no longer stores, holds events that would be lost.
fn check_removed(queue: &SavedQueue) -> Result {
    if queue.held().is_none() {
        return Ok(());
    }
    Err(CodecError::invalid(
        "the save holds this event, but the registry does not; if it was renamed, keep the old name \
         with `#[event(name = \"..\")]` and its group's `prefix`; to discard it, list a new \
         event of this name, with `#[event(transient, name = \"..\")]`",
    )
    .within(Step::Event(&queue.name)))
}

/// Groups the saved queues by name. It fails if they are not sorted by name and field, or if two with the
/// same name are both not transient.
fn by_name(saved: &[SavedQueue]) -> Result<BTreeMap<&str, Vec<&SavedQueue>>> {
    if !saved.is_sorted_by(|a, b| (&a.name, &a.field) < (&b.name, &b.field)) {
        return Err(CodecError::invalid(
            "the save is damaged: its queues are repeated or out of order",
        ));
    }
    let mut by_name = BTreeMap::new();
    for namesakes in saved.chunk_by(|a, b| a.name == b.name) {
        let name = namesakes[0].name.as_str();
        if namesakes.iter().filter(|queue| queue.events.is_some()).count() > 1 {
            let error = CodecError::invalid("the save is damaged: it holds this event twice");
            return Err(error.within(Step::Event(name)));
        }
        by_name.insert(name, namesakes.iter().collect());
    }
    Ok(by_name)
}
