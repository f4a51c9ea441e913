//! Converts a registry to saved events, and loads saved events into a registry.

use core::mem;
use std::collections::BTreeSet;

use serde::Serialize;

use super::form::{Contents, QueueEvents, SavedQueue};
use super::pairing::pair;
use super::payload::Payload;
use super::queues::{Accessor, OwnQueue, QueueBookkeeping, adapt, own_queues};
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

/// Saves and loads registries of type `R`, given the list of their events that are not transient (`table`)
/// and those events' shapes (`description`). Both are borrowed, so that a caller can reuse them: discovering
/// the shapes is slow.
pub struct Described<'a, R: Registry> {
    pub description: &'a Description,
    pub table: &'a [&'static dyn StoredEvent<R>],
    /// The limits, which apply to the events of all the registry's queues together.
    pub limits: Limits,
}

/// The queues of a saved registry, decoded and checked, but not yet put into a registry. `put_into` does
/// that, and cannot fail.
pub struct DecodedQueues<R: Registry> {
    queues: Vec<(OwnQueue, QueueBookkeeping)>,
    accessors: Vec<Accessor<R>>,
    staged: Staged<R>,
}

impl<R: Registry> DecodedQueues<R> {
    /// Replaces the contents of every queue of `registry`. It changes a registry in place and does not
    /// return a new one, since a registry with large rings may not fit on the stack.
    pub fn put_into(mut self, registry: &mut R) {
        for (queue, state) in &self.queues {
            (self.accessors[queue.accessor].load)(registry, state, &mut self.staged);
        }
    }
}

impl<R: Registry> Described<'_, R> {
    /// Encodes `registry`. Returns the result, and a schema of only those types of event of which at least
    /// one was saved.
    pub fn contents(&self, registry: &R) -> Result<(Contents, Schema)> {
        let queues = self.queues(registry)?;
        let schema = schema_of_held(&self.description.schema, &queues);
        Ok((Contents::Registry { queues }, schema))
    }

    /// Encodes every queue of `registry`, sorted by name and field. Of a transient queue, only some
    /// counters are kept.
    pub fn queues(&self, registry: &R) -> Result<Vec<SavedQueue>> {
        let Description { layout, lines, .. } = self.description;
        let (queues, accessors) = own_queues(self.table);
        let mut staged = Staged::new();
        let state = |queue: &OwnQueue| (accessors[queue.accessor].state)(registry);
        encode_all(&queues, self.limits, &state, &mut |index, count, encoder, budget| {
            let event = self.table[index];
            event.encode_part(registry, 0..count, layout, lines[index], encoder)?;
            // Check that the events will load by decoding them into `staged`. Loading them into a
            // second registry would be a fuller check, but a registry can be too large to build here.
            event.stage(count, &encoder.output, event.version(), budget, &mut staged)
        })
    }

    pub fn decode(&self, contents: &Contents, written: &Schema) -> Result<DecodedQueues<R>> {
        let Contents::Registry { queues: saved } = contents else {
            return Err(contents.is_not("a registry"));
        };
        self.decode_queues(saved, Some(written))
    }

    /// Decodes the `saved` queues, and adapts each to the kind of queue that its event has in this build.
    /// `written` is the schema with which they were saved. Pass `None` if this build saved them, to skip
    /// comparing the schemas.
    pub fn decode_queues(
        &self,
        saved: &[SavedQueue],
        written: Option<&Schema>,
    ) -> Result<DecodedQueues<R>> {
        let (queues, accessors) = own_queues(self.table);
        let mut staged = Staged::new();
        let decode: &mut DecodeEvents<'_> = &mut |index, count, payload, version, budget| {
            self.table[index].stage(count, payload, version, budget, &mut staged)
        };
        let queues =
            decode_all(queues, saved, written, &self.description.schema, self.limits, decode)?;
        Ok(DecodedQueues { queues, accessors, staged })
    }
}

/// Encodes all the events of one queue, given the event's index in the table and the number of events.
type EncodeEvents<'a> = dyn FnMut(usize, usize, &mut Encoder, &mut Budget) -> Result + 'a;

/// Decodes and keeps the events of one queue, given the event's index in the table, the number of events, their
/// bytes and their version.
type DecodeEvents<'a> = dyn FnMut(usize, usize, &[u8], u32, &mut Budget) -> Result + 'a;

/// The part of `Described::queues` that is the same for every registry.
fn encode_all(
    queues: &[OwnQueue],
    limits: Limits,
    state: &dyn Fn(&OwnQueue) -> QueueBookkeeping,
    encode: &mut EncodeEvents<'_>,
) -> Result<Vec<SavedQueue>> {
    let (mut encoder, mut budget) = (Encoder::new(Vec::new(), limits), Budget::new(limits));
    let mut saved = Vec::new();
    for queue in queues {
        let (listing, mut state, mut events) = (queue.listing, state(queue), None);
        if let Some(index) = queue.stored {
            let lengths = state.lengths;
            encode(index, lengths.sum(), &mut encoder, &mut budget)
                .map_err(|error| error.within(Step::Event(listing.name)))?;
            events =
                Some(QueueEvents { lengths, payload: Payload(mem::take(&mut encoder.output)) });
        } else {
            state = without_frame(state.counters);
        }
        let (name, field) = (listing.name.into(), listing.field.into());
        let QueueBookkeeping { counters, distances, .. } = state;
        saved.push(SavedQueue { name, field, counters, distances, events });
    }
    Ok(saved)
}

/// The part of `Described::decode_queues` that is the same for every registry. Returns each of `queues` with
/// the state that it is to get.
fn decode_all(
    queues: Vec<OwnQueue>,
    saved: &[SavedQueue],
    written: Option<&Schema>,
    current: &Schema,
    limits: Limits,
    decode: &mut DecodeEvents<'_>,
) -> Result<Vec<(OwnQueue, QueueBookkeeping)>> {
    let sources = pair(&queues, saved)?;
    if let Some(written) = written {
        let decoded = queues.iter().zip(&sources).filter(|(queue, _)| queue.stored.is_some());
        check_changes(&schema_of_held(written, decoded.filter_map(|(_, &saved)| saved)), current)?;
    }
    let written = written.unwrap_or(current);

    // A queue that matches no saved queue may belong to a renamed event. The same file may hold
    // `EventReader`s with a position in the old queue. Each reader remembers how often its queue had been
    // reset, so give the new queue a higher count than any saved queue has. Those readers then see a reset,
    // and start over with the queue's first event.
    let resets = saved.iter().map(|queue| queue.counters.resets).max().unwrap_or(0);
    let after_reset = Counters { resets: resets.wrapping_add(1), ..Counters::NEW };

    let (mut adapted, mut budget) = (Vec::new(), Budget::new(limits));
    for (queue, source) in queues.into_iter().zip(sources) {
        let state = match source {
            Some(saved) => stage(&queue, saved, written, &mut budget, decode),
            None => Ok(QueueBookkeeping::empty(after_reset)),
        };
        let state = (state.and_then(|state| adapt(&queue, state)))
            .map_err(|error| error.within(Step::Event(queue.listing.name)))?;
        adapted.push((queue, state));
    }
    Ok(adapted)
}

/// Returns the state of a queue whose events are not saved or not loaded. The queue is empty, and keeps only
/// its counts of the events that have become readable, of dropped events and of resets.
fn without_frame(counters: Counters) -> QueueBookkeeping {
    let Counters { total, dropped, resets, .. } = counters;
    QueueBookkeeping::empty(Counters { total, dropped, resets, ..Counters::NEW })
}

/// Returns `schema` with only those types of event whose queue in `queues` is not empty. An event whose saved
/// queue is empty may change freely, so its shape is neither stored nor compared.
fn schema_of_held<'a>(schema: &Schema, queues: impl IntoIterator<Item = &'a SavedQueue>) -> Schema {
    let held = queues.into_iter().filter(|queue| queue.held().is_some());
    let names = BTreeSet::from_iter(held.map(|queue| queue.name.as_str()));
    schema.as_written(&|name| names.contains(name))
}

/// Decodes the events of `saved` with `decode`, as the type of `queue`. Returns the counters, distances and
/// lengths that go with those events. If `queue` is transient, the events are discarded.
fn stage(
    queue: &OwnQueue,
    saved: &SavedQueue,
    written: &Schema,
    budget: &mut Budget,
    decode: &mut DecodeEvents<'_>,
) -> Result<QueueBookkeeping> {
    let SavedQueue { ref name, counters, ref distances, .. } = *saved;
    let Some(stored) = queue.stored else { return Ok(without_frame(counters)) };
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
    decode(stored, lengths.sum(), payload, written.events[index].version, budget)?;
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
