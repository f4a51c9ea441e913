//! Saves and loads a registry.

use core::mem;
use std::collections::BTreeSet;

use serde::Serialize;

use super::form::{Contents, QueueEvents, SavedQueue};
use super::pairing::pair;
use super::payload::Payload;
use super::queues::{OwnQueue, QueueBookkeeping, own_queues};
use super::saveable::{LIMITS, Saveable, check_changes};
use crate::catalog::{Description, SerdeRegistry, Staged, StoredEvent};
use crate::encoding::encoder::Encoder;
use crate::encoding::error::{CodecError, Result, Step};
use crate::encoding::limits::{Budget, Limits};
use crate::queue::Counters;
use crate::registry::Registry;
use crate::schema::Schema;

impl<R: SerdeRegistry> Saveable for R {
    fn __save(&self) -> Result<(Contents, Schema)> {
        let table = R::__table();
        Described { description: &describe(&table)?, table: &table, limits: LIMITS }.contents(self)
    }

    fn __load(contents: &Contents, written: &Schema) -> Result<Self> {
        let table = R::__table();
        let described =
            Described { description: &describe(&table)?, table: &table, limits: LIMITS };
        let (decoded, mut registry) = (described.decode(contents, written)?, R::default());
        decoded.put_into(&mut registry);
        Ok(registry)
    }

    fn __hashed(&self) -> Result<impl Serialize> {
        self.__sum().map(u64::to_le_bytes)
    }
}

fn describe<R: Registry>(table: &[&dyn StoredEvent<R>]) -> Result<Description> {
    Description::of_table(table).map_err(CodecError::invalid)
}

/// The stored events of `R` with their shapes, which are slow to discover.
pub struct Described<'a, R: Registry> {
    pub description: &'a Description,
    pub table: &'a [&'static dyn StoredEvent<R>],
    /// The limits on all the events of a save together.
    pub limits: Limits,
}

/// The queues of a save, decoded and checked. No registry has been built or changed for them.
pub struct DecodedQueues<R: Registry> {
    queues: Vec<(OwnQueue<R>, QueueBookkeeping)>,
    staged: Staged<R>,
}

impl<R: Registry> DecodedQueues<R> {
    /// Replaces all that `registry` holds. It works in place, since rings can be too large for the stack.
    pub fn put_into(mut self, registry: &mut R) {
        for (queue, state) in &self.queues {
            (queue.load)(registry, state, &mut self.staged);
        }
    }
}

impl<R: Registry> Described<'_, R> {
    pub fn contents(&self, registry: &R) -> Result<(Contents, Schema)> {
        let queues = self.queues(registry)?;
        let schema = schema_of_held(&self.description.schema, &queues);
        Ok((Contents::Registry { queues }, schema))
    }

    pub fn queues(&self, registry: &R) -> Result<Vec<SavedQueue>> {
        let Description { layout, lines, .. } = self.description;
        let mut encoder = Encoder::new(Vec::new(), self.limits);
        let (mut queues, mut staged) = (Vec::new(), Staged::new());
        let mut budget = Budget::new(self.limits);
        for OwnQueue { listing, stored, state, .. } in own_queues(self.table) {
            let (mut state, mut events) = (state(registry), None);
            if let Some((index, event)) = stored {
                let (lengths, version) = (state.lengths, event.version());
                // A registry can be too large to build for the check, so the events are only decoded.
                (event.encode_part(registry, 0..lengths.sum(), layout, lines[index], &mut encoder))
                    .and_then(|()| {
                        event.stage(
                            lengths.sum(),
                            &encoder.output,
                            version,
                            &mut budget,
                            &mut staged,
                        )
                    })
                    .map_err(|error| error.within(Step::Event(listing.name)))?;
                events =
                    Some(QueueEvents { lengths, payload: Payload(mem::take(&mut encoder.output)) });
            } else {
                state = without_frame(state.counters);
            }
            let (name, field) = (listing.name.into(), listing.field.into());
            queues.push(SavedQueue {
                name,
                field,
                counters: state.counters,
                distances: state.distances,
                events,
            });
        }
        Ok(queues)
    }

    pub fn decode(&self, contents: &Contents, written: &Schema) -> Result<DecodedQueues<R>> {
        let Contents::Registry { queues: saved } = contents else {
            return Err(contents.is_not("a registry"));
        };
        self.decode_queues(saved, Some(written))
    }

    /// With no schema, the queues are this build's.
    pub fn decode_queues(
        &self,
        saved: &[SavedQueue],
        written: Option<&Schema>,
    ) -> Result<DecodedQueues<R>> {
        let (current, queues) = (&self.description.schema, own_queues(self.table));
        let sources = pair(&queues, saved)?;
        if let Some(written) = written {
            let decoded = queues.iter().zip(&sources).filter(|(queue, _)| queue.stored.is_some());
            check_changes(
                &schema_of_held(written, decoded.filter_map(|(_, &saved)| saved)),
                current,
            )?;
        }
        let written = written.unwrap_or(current);

        // A queue with no source may be a renamed one, whose readers are saved somewhere. It counts
        // as reset, so wherever they stood, they go on with its first event.
        let resets = saved.iter().map(|queue| queue.counters.resets).max().unwrap_or(0);
        let anew = Counters { resets: resets.wrapping_add(1), ..Counters::NEW };

        let (mut adapted, mut staged) = (Vec::new(), Staged::new());
        let mut budget = Budget::new(self.limits);
        for (queue, source) in queues.into_iter().zip(sources) {
            let state = match source {
                Some(saved) => stage(&queue, saved, written, &mut budget, &mut staged),
                None => Ok(QueueBookkeeping::empty(anew)),
            };
            let state = (state.and_then(queue.adapt))
                .map_err(|error| error.within(Step::Event(queue.listing.name)))?;
            adapted.push((queue, state));
        }
        Ok(DecodedQueues { queues: adapted, staged })
    }
}

/// What is left once the frame and its events are forgotten.
fn without_frame(counters: Counters) -> QueueBookkeeping {
    let Counters { total, dropped, resets, .. } = counters;
    QueueBookkeeping::empty(Counters { total, dropped, resets, ..Counters::NEW })
}

/// An event whose queue is empty may change freely, so its shape is neither stored nor compared.
fn schema_of_held<'a>(schema: &Schema, queues: impl IntoIterator<Item = &'a SavedQueue>) -> Schema {
    let held = queues.into_iter().filter(|queue| queue.held().is_some());
    let names = BTreeSet::from_iter(held.map(|queue| queue.name.as_str()));
    schema.as_written(&|name| names.contains(name))
}

/// Decodes the saved events for this queue, and returns the state that goes with them.
fn stage<R: Registry>(
    queue: &OwnQueue<R>,
    saved: &SavedQueue,
    written: &Schema,
    budget: &mut Budget,
    staged: &mut Staged<R>,
) -> Result<QueueBookkeeping> {
    let SavedQueue { ref name, counters, ref distances, .. } = *saved;
    let Some((_, event)) = queue.stored else { return Ok(without_frame(counters)) };
    let Some(&QueueEvents { lengths, payload: Payload(ref payload) }) = saved.held() else {
        return match &saved.events {
            Some(QueueEvents { payload, .. }) if !payload.0.is_empty() => {
                Err(CodecError::invalid("the save has a payload for it, but counts no events"))
            }
            _ => Ok(QueueBookkeeping::empty(counters)),
        };
    };
    let index = (written.position(name))
        .ok_or_else(|| CodecError::invalid("the save's schema lacks this event"))?;
    check_room(lengths.readable.max(lengths.pending), queue.capacity)?;
    event.stage(lengths.sum(), payload, written.events[index].version, budget, staged)?;
    Ok(QueueBookkeeping { counters, distances: distances.clone(), lengths })
}

fn check_room(needed: usize, capacity: Option<usize>) -> Result {
    match capacity {
        Some(capacity) if capacity < needed => Err(CodecError::invalid(format_args!(
            "the save holds {needed} events of one frame, but its ring has room for {capacity}; \
             raise `capacity` to at least {needed}"
        ))),
        _ => Ok(()),
    }
}
