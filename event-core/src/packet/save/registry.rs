//! Saves and loads a registry.

use core::mem;
use std::collections::BTreeSet;

use super::form::{Contents, Events, Queue};
use super::pairing::{Pairing, inherit_positions};
use super::payload::Payload;
use super::saveable::{Saveable, check_changes};
use crate::catalog::{Description, SavedQueue};
use crate::encoding::encoder::Encoder;
use crate::encoding::error::{Result, Step};
use crate::encoding::limits::Budget;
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
            // Even an unused queue is written, or a later build would take it for a renamed one.
            let field = queue.entry.field.into();
            queues.push(Queue { name: name.into(), field, counters, events });
        }
        let schema = schema_of_held(schema, &queues);
        Ok((Contents::Registry { queues }, schema))
    }

    fn __load(contents: &Contents, written: &Schema, current: &Schema) -> Result<Self> {
        let Contents::Registry { queues: saved } = contents else {
            return Err(contents.is_not("a registry"));
        };
        let queues = R::__saved_queues().0;
        let Pairing { sources, orphans } = Pairing::of(&queues, saved)?;
        let pairs = || queues.iter().zip(&sources).filter_map(|(to, &from)| Some((to, from?)));
        let decoded = pairs().filter(|(queue, _)| queue.events.is_some()).map(|(_, saved)| saved);
        check_changes(&schema_of_held(written, decoded), current)?;

        let (mut registry, mut budget) = (R::default(), Budget::new(Limits::default()));
        for (queue, saved) in pairs() {
            load_queue(queue, saved, written, &mut budget, &mut registry)
                .map_err(|error| error.within(Step::Event(&saved.name)))?;
        }
        let unpaired = queues.iter().zip(&sources).filter(|(_, source)| source.is_none());
        for (queue, position) in inherit_positions(unpaired.map(|(queue, _)| queue), orphans) {
            (queue.load_empty)(&mut registry, position)
                .map_err(|error| error.within(Step::Event(queue.entry.name)))?;
        }
        Ok(registry)
    }
}

/// An event whose queue is empty may change freely, so its shape is neither stored nor compared.
fn schema_of_held<'a>(schema: &Schema, queues: impl IntoIterator<Item = &'a Queue>) -> Schema {
    let held = queues.into_iter().filter(|queue| queue.held().is_some());
    let names = BTreeSet::from_iter(held.map(|queue| queue.name.as_str()));
    schema.only(&|name| names.contains(name))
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
