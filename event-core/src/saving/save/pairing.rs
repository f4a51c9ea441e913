//! Finds the queues of a save in another build.

use std::collections::BTreeMap;

use super::form::SavedQueue;
use super::queues::OwnQueue;
use crate::encoding::error::{CodecError, Result, Step};
use crate::registry::Registry;

/// For each of `queues`, which are sorted by name, the saved queue that it certainly goes on from.
///
/// Transient events may share a name. Among namesakes, the stored events of the two builds are a
/// pair, and the others go by their fields.
pub fn pair<'a, R: Registry>(
    queues: &[OwnQueue<R>],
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

/// Whether one of the transient queues `own` is meant to discard the saved events of their name.
fn has_stub<R: Registry>(
    own: &[OwnQueue<R>],
    paired: &[Option<&SavedQueue>],
    saved: &[&SavedQueue],
) -> bool {
    let is_transient = |saved: &SavedQueue| saved.events.is_none();
    // A transient event that was there before is no stub, and it may have moved to another field.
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
