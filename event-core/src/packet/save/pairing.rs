//! Finds the queues of a save in another build.
//!
//! Readers are saved apart from their queues, as positions. One that is behind its queue loses
//! nothing, but one that is ahead passes over events. So a queue in doubt starts at the furthest
//! position that can have been its own.

use std::collections::BTreeMap;

use super::form::Queue;
use crate::CodecError;
use crate::catalog::SavedQueue;
use crate::encoding::error::{Result, Step};
use crate::queue::Counters;

#[derive(Default)]
pub struct Pairing<'a> {
    /// For each queue of this build, the saved queue of its name that it goes on from.
    pub sources: Vec<Option<&'a Queue>>,
    /// The saved queues that are left, all empty. Their events were removed or renamed.
    pub orphans: Vec<&'a Queue>,
}

impl<'a> Pairing<'a> {
    /// `queues` are sorted by name.
    pub fn of<R>(queues: &[SavedQueue<R>], saved: &'a [Queue]) -> Result<Self> {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        saved.iter().for_each(|queue| by_name.entry(queue.name.as_str()).or_default().push(queue));
        let mut pairing = Self::default();
        for namesakes in queues.chunk_by(|a, b| a.entry.name == b.entry.name) {
            let saved = by_name.remove(namesakes[0].entry.name).unwrap_or_default();
            pairing.pair_namesakes(namesakes, saved);
        }
        pairing.orphans.extend(by_name.into_values().flatten());
        check_empty(&pairing.orphans)?;
        Ok(pairing)
    }

    /// Of the queues with one name, at most one in each build is not transient. Those two are a pair.
    fn pair_namesakes<R>(&mut self, queues: &[SavedQueue<R>], mut saved: Vec<&'a Queue>) {
        let mut sources = vec![None; queues.len()];
        let rules: [fn(&SavedQueue<R>, &Queue) -> bool; 2] = [
            |queue, saved| queue.events.is_some() && saved.events.is_some(),
            |queue, saved| queue.entry.field == saved.field,
        ];
        for is_pair in rules {
            for (queue, source) in queues.iter().zip(&mut sources).filter(|(_, s)| s.is_none()) {
                *source = saved.extract_if(.., |saved| is_pair(queue, saved)).next();
            }
        }
        let unpaired = Vec::from_iter(sources.iter_mut().filter(|source| source.is_none()));
        if unpaired.len() < saved.len() {
            self.orphans.extend(&saved);
        }
        let furthest = saved.into_iter().max_by_key(|saved| saved.counters.total);
        unpaired.into_iter().for_each(|source| *source = furthest);
        self.sources.extend(sources);
    }
}

/// Where the queues start whose names the save lacks. Each is new, or an orphan that was renamed.
pub fn inherit_positions<'q, R: 'q>(
    queues: impl Iterator<Item = &'q SavedQueue<R>>,
    orphans: Vec<&Queue>,
) -> impl Iterator<Item = (&'q SavedQueue<R>, Counters)> {
    let positions = orphans.iter().map(|saved| (saved.field.as_str(), saved.counters.position()));
    let mut by_field = BTreeMap::from_iter(positions);
    let heirs = Vec::from_iter(queues.map(|queue| (queue, by_field.remove(queue.entry.field))));
    let total = by_field.values().map(|position| position.total).max().unwrap_or(0);
    let furthest = Counters { total, ..Counters::NEW };
    heirs.into_iter().map(move |(queue, position)| (queue, position.unwrap_or(furthest)))
}

fn check_empty(removed: &[&Queue]) -> Result {
    let Some(queue) = removed.iter().find(|queue| queue.held().is_some()) else { return Ok(()) };
    let error = CodecError::invalid(
        "the save holds this event, but the registry does not; if it was renamed, keep the old \
         name with `#[event(name = \"..\")]` and its group's `prefix`; to discard it, list a \
         `#[event(transient)]` event of this name",
    );
    Err(error.within(Step::Event(&queue.name)))
}
