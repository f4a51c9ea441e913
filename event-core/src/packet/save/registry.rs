//! Saves a registry, and finds the queues of a save in another build.

use core::mem;
use std::collections::{BTreeMap, BTreeSet};

use super::form::{Contents, Events, Queue};
use super::payload::Payload;
use super::saveable::{Saveable, check_changes};
use crate::catalog::{Description, SavedQueue};
use crate::encoding::encoder::Encoder;
use crate::encoding::error::{Result, Step};
use crate::encoding::limits::Budget;
use crate::queue::Counters;
use crate::{CodecError, Limits, Schema, SchemaError, SerdeRegistry};

impl<R: SerdeRegistry> Saveable for R {
    fn __describe() -> core::result::Result<Description, SchemaError> {
        Description::of_table(&R::__table().0)
    }

    fn __save(&self, description: &Description) -> Result<(Contents, Schema)> {
        let Description { schema, layout, lines, .. } = description;
        let mut encoder = Encoder::new(Vec::new(), Limits::default());
        let mut queues = Vec::new();
        for queue in R::__saved_queues().0 {
            let (name, counters) = (queue.entry.name, (queue.counters)(self));
            let (counters, events) = match queue.events.zip(schema.position(name)) {
                Some((events, index)) => {
                    let lengths = (events.encode)(self, layout, lines[index], &mut encoder)
                        .map_err(|error| error.within(Step::Event(name)))?;
                    let payload = Payload(mem::take(&mut encoder.output));
                    (counters, Some(Events { lengths, payload }))
                }
                None => (counters.position(), None),
            };
            let saved =
                Queue { name: name.into(), field: queue.entry.field.into(), counters, events };
            if saved.held().is_some() || counters != Counters::NEW {
                queues.push(saved);
            }
        }
        let schema = schema_of_held(schema, &queues);
        Ok((Contents::Registry { queues }, schema))
    }

    fn __load(contents: &Contents, written: &Schema, current: &Schema) -> Result<Self> {
        let Contents::Registry { queues: saved } = contents else {
            return Err(contents.is_not("a registry"));
        };
        let queues = R::__saved_queues().0;
        let sources = find_sources(&queues, saved)?;
        let pairs = || queues.iter().zip(&sources).filter_map(|(to, &from)| Some((to, from?)));
        let decoded = pairs().filter(|(queue, _)| queue.events.is_some()).map(|(_, saved)| saved);
        check_changes(&schema_of_held(written, decoded), current)?;

        let (mut registry, mut budget) = (R::default(), Budget::new(Limits::default()));
        for (queue, saved) in pairs() {
            load_queue(queue, saved, written, &mut budget, &mut registry)
                .map_err(|error| error.within(Step::Event(&saved.name)))?;
        }
        Ok(registry)
    }
}

/// An event whose queue is empty may change freely, so its shape is neither stored nor compared.
fn schema_of_held<'a>(schema: &Schema, queues: impl IntoIterator<Item = &'a Queue>) -> Schema {
    let held = queues.into_iter().filter(|queue| queue.held().is_some());
    let names = BTreeSet::from_iter(held.map(|queue| queue.name.as_str()));
    schema.only(|name| names.contains(name))
}

fn load_queue<R>(
    queue: &SavedQueue<R>,
    saved: &Queue,
    written: &Schema,
    budget: &mut Budget,
    registry: &mut R,
) -> Result {
    let Some(events) = &queue.events else {
        return (queue.load_empty)(registry, saved.counters.position());
    };
    let Some(Events { lengths, payload }) = saved.held() else {
        return match &saved.events {
            Some(Events { payload, .. }) if !payload.0.is_empty() => {
                Err(CodecError::invalid("the save has a payload for it, but counts no events"))
            }
            _ => (queue.load_empty)(registry, saved.counters),
        };
    };
    let index = (written.position(&saved.name))
        .ok_or_else(|| CodecError::invalid("the save's schema lacks this event"))?;
    let version = written.events[index].version;
    (events.load)(registry, saved.counters, *lengths, &payload.0, version, budget)
}

/// For each of `queues`, which are sorted by name, the saved queue that it goes on from.
fn find_sources<'a, R>(
    queues: &[SavedQueue<R>],
    saved: &'a [Queue],
) -> Result<Vec<Option<&'a Queue>>> {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    saved.iter().for_each(|queue| by_name.entry(queue.name.as_str()).or_default().push(queue));
    let mut sources = Vec::new();
    for namesakes in queues.chunk_by(|a, b| a.entry.name == b.entry.name) {
        let saved = by_name.remove(namesakes[0].entry.name).unwrap_or_default();
        sources.extend(pair_namesakes(namesakes, saved)?);
    }
    by_name.values().try_for_each(|removed| check_empty(removed))?;
    Ok(sources)
}

/// Of the queues with one name, at most one in each build is not transient. Those two are a pair.
fn pair_namesakes<'a, R>(
    queues: &[SavedQueue<R>],
    mut saved: Vec<&'a Queue>,
) -> Result<Vec<Option<&'a Queue>>> {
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
        check_empty(&saved)?;
    }
    // A reader that is behind its queue loses nothing, but one that is ahead passes over events.
    let furthest = saved.into_iter().max_by_key(|saved| saved.counters.total);
    unpaired.into_iter().for_each(|source| *source = furthest);
    Ok(sources)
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
