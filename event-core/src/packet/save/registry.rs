//! Saves and loads a registry.

use core::mem;
use std::collections::BTreeSet;

use serde::Serialize;

use super::form::{Contents, Events, Queue};
use super::pairing::pair;
use super::payload::Payload;
use super::saveable::{Saveable, check_changes};
use crate::catalog::{Description, LoadedQueue, SavedQueue};
use crate::encoding::encoder::Encoder;
use crate::encoding::error::{Result, Step};
use crate::encoding::limits::Budget;
use crate::queue::Counters;
use crate::{CodecError, Limits, Schema, SerdeRegistry};

impl<R: SerdeRegistry> Saveable for R {
    fn __save(&self) -> Result<(Contents, Schema)> {
        let Description { schema, layout, lines, .. } = describe::<R>()?;
        let mut encoder = Encoder::new(Vec::new(), Limits::default());
        let (mut queues, mut budget) = (Vec::new(), Budget::new(Limits::default()));
        for queue in R::__saved_queues().0 {
            let (name, counters) = (queue.entry.name, (queue.counters)(self));
            let (counters, distances, events) = match queue.events.zip(schema.position(name)) {
                Some((events, index)) => {
                    let (lengths, distances) =
                        (events.encode)(self, &layout, lines[index], &mut encoder, &mut budget)
                            .map_err(|error| error.within(Step::Event(name)))?;
                    let payload = Payload(mem::take(&mut encoder.output));
                    (counters, distances, Some(Events { lengths, payload }))
                }
                None => (without_frame(counters), Vec::new(), None),
            };
            let field = queue.entry.field.into();
            queues.push(Queue { name: name.into(), field, counters, distances, events });
        }
        let schema = schema_of_held(&schema, &queues);
        Ok((Contents::Registry { queues }, schema))
    }

    fn __load(contents: &Contents, written: &Schema) -> Result<Self> {
        let Contents::Registry { queues: saved } = contents else {
            return Err(contents.is_not("a registry"));
        };
        let (current, queues) = (describe::<R>()?.schema, R::__saved_queues().0);
        let sources = pair(&queues, saved)?;
        let decoded = queues.iter().zip(&sources).filter(|(queue, _)| queue.events.is_some());
        check_changes(&schema_of_held(written, decoded.filter_map(|(_, &saved)| saved)), &current)?;

        // A queue with no source may be a renamed one, whose readers are saved somewhere. It counts
        // as reset, so wherever they stood, they go on with its first event.
        let resets = saved.iter().map(|queue| queue.counters.resets).max().unwrap_or(0);
        let anew = Counters { resets: resets.wrapping_add(1), ..Counters::NEW };

        let (mut registry, mut budget) = (R::default(), Budget::new(Limits::default()));
        for (queue, source) in queues.iter().zip(sources) {
            match source {
                Some(saved) => load_queue(queue, saved, written, &mut budget, &mut registry)
                    .map_err(|error| error.within(Step::Event(&saved.name)))?,
                None => (queue.load_empty)(&mut registry, anew)?,
            }
        }
        Ok(registry)
    }

    fn __hashed(&self) -> Result<impl Serialize> {
        self.__sum().map(u64::to_le_bytes)
    }
}

fn describe<R: SerdeRegistry>() -> Result<Description> {
    Description::of_table(&R::__table().0).map_err(CodecError::invalid)
}

/// What is left once the frame and its events are forgotten.
fn without_frame(counters: Counters) -> Counters {
    let Counters { total, dropped, resets, .. } = counters;
    Counters { total, dropped, resets, ..Counters::NEW }
}

/// An event whose queue is empty may change freely, so its shape is neither stored nor compared.
fn schema_of_held<'a>(schema: &Schema, queues: impl IntoIterator<Item = &'a Queue>) -> Schema {
    let held = queues.into_iter().filter(|queue| queue.held().is_some());
    let names = BTreeSet::from_iter(held.map(|queue| queue.name.as_str()));
    schema.as_written(&|name| names.contains(name))
}

fn load_queue<R>(
    queue: &SavedQueue<R>,
    saved: &Queue,
    written: &Schema,
    budget: &mut Budget,
    registry: &mut R,
) -> Result {
    let Queue { ref name, counters, ref distances, .. } = *saved;
    let Some(events) = &queue.events else {
        return (queue.load_empty)(registry, without_frame(counters));
    };
    let Some(&Events { lengths, payload: Payload(ref payload) }) = saved.held() else {
        return match &saved.events {
            Some(Events { payload, .. }) if !payload.0.is_empty() => {
                Err(CodecError::invalid("the save has a payload for it, but counts no events"))
            }
            _ => (queue.load_empty)(registry, counters),
        };
    };
    let index = (written.position(name))
        .ok_or_else(|| CodecError::invalid("the save's schema lacks this event"))?;
    let version = written.events[index].version;
    (events.load)(registry, LoadedQueue { counters, distances, lengths, payload, version }, budget)
}
