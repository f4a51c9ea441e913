//! The events of a registry that are not transient.

use core::marker::PhantomData;

use serde::Serialize;

use super::lineage::Versioned;
use super::saved::{SavedEvents, SavedQueue};
use super::stored::{Erased, StoredEvent};
use crate::encoding::digest::digest;
use crate::encoding::error::{Result, Step};
use crate::encoding::json::from_json;
use crate::event::{Stored, Transient};
use crate::queue::{DoubleBuffer, Fill, Origin, Queue, Store, Writer};
use crate::registry::walk::{Visit, Walk};
use crate::registry::{buffer, writer};
use crate::{CodecError, CodecErrorKind, Event, EventOf, Registry};

/// A registry whose events are each `Serialize + Deserialize` or `#[event(transient)]`.
///
/// Every such registry implements this trait.
pub trait SerdeRegistry: Registry {
    #[doc(hidden)]
    fn __table() -> Table<Self>;
    #[doc(hidden)]
    fn __sum(&self) -> Result<u64>;
    /// `None` if no stored event has this name.
    #[doc(hidden)]
    fn __send_json(&mut self, name: &str, json: &str, origin: Origin) -> Option<Result>;
    #[doc(hidden)]
    fn __saved_queues() -> SavedQueues<Self>;
}

impl<R> SerdeRegistry for R
where
    R: Registry
        + Walk<Table<R>>
        + for<'a> Walk<EventSums<'a, R>>
        + for<'a> Walk<JsonSend<'a, R>>
        + Walk<SavedQueues<R>>,
{
    fn __table() -> Table<R> {
        let mut table = Table(Vec::new());
        R::walk(&mut table);
        table
    }

    fn __sum(&self) -> Result<u64> {
        let mut sums = EventSums { events: self, sum: Ok(0) };
        R::walk(&mut sums);
        sums.sum
    }

    fn __send_json(&mut self, name: &str, json: &str, origin: Origin) -> Option<Result> {
        let mut send = JsonSend { events: self, name, json, origin, sent: None };
        R::walk(&mut send);
        send.sent
    }

    fn __saved_queues() -> SavedQueues<R> {
        let mut queues = SavedQueues(Vec::new());
        R::walk(&mut queues);
        queues
    }
}

/// The events of `R` that are not transient, sorted by name.
pub struct Table<R: Registry>(pub Vec<&'static dyn StoredEvent<R>>);

impl<R: Registry> Table<R> {
    /// It keeps the order, since a sort would be compiled anew for each registry.
    fn insert(&mut self, event: &'static dyn StoredEvent<R>) {
        let place = self.0.partition_point(|other| other.entry().name <= event.entry().name);
        self.0.insert(place, event);
    }
}

/// Chooses by an entry's persistence whether its event needs serde's traits.
pub trait Persistence<R: Registry, E> {
    fn erase() -> Option<&'static dyn StoredEvent<R>>;
    fn sum(events: &R) -> Result<u64>;
    fn send_json(events: &mut R, json: &str, origin: Origin) -> Option<Result>;
    fn saved_events() -> Option<SavedEvents<R>>
    where
        E: Event<Queue: Queue<__Store: Fill>>;
}

impl<R: Registry, E> Persistence<R, E> for Transient {
    fn erase() -> Option<&'static dyn StoredEvent<R>> {
        None
    }

    fn sum(_: &R) -> Result<u64> {
        Ok(0)
    }

    fn send_json(_: &mut R, _: &str, _: Origin) -> Option<Result> {
        None
    }

    fn saved_events() -> Option<SavedEvents<R>>
    where
        E: Event<Queue: Queue<__Store: Fill>>,
    {
        None
    }
}

impl<R: Registry, E: EventOf<R> + Versioned> Persistence<R, E> for Stored {
    fn erase() -> Option<&'static dyn StoredEvent<R>> {
        Some(&Erased::<E>(PhantomData))
    }

    fn sum(events: &R) -> Result<u64> {
        hash_queue(E::__ENTRY.name, buffer::<R, E>(events))
    }

    fn send_json(events: &mut R, json: &str, origin: Origin) -> Option<Result> {
        let is_full = |_| CodecError::new(CodecErrorKind::OverLimit, "its ring is full");
        let event = from_json(json);
        Some(
            event.and_then(|event| writer::<R, E>(events).try_push(event, origin).map_err(is_full)),
        )
    }

    fn saved_events() -> Option<SavedEvents<R>>
    where
        E: Event<Queue: Queue<__Store: Fill>>,
    {
        Some(SavedEvents::of::<E>())
    }
}

impl<R: Registry, E: EventOf<R, __EntryPersistence: Persistence<R, E>>> Visit<R, E> for Table<R> {
    fn visit(&mut self) {
        if let Some(event) = E::__EntryPersistence::erase() {
            self.insert(event);
        }
    }
}

/// Adds up the hashes of the queues, since a sum does not depend on their order.
pub struct EventSums<'a, R> {
    events: &'a R,
    sum: Result<u64>,
}

impl<R: Registry, E: EventOf<R, __EntryPersistence: Persistence<R, E>>> Visit<R, E>
    for EventSums<'_, R>
{
    fn visit(&mut self) {
        if let Ok(sum) = self.sum {
            self.sum = E::__EntryPersistence::sum(self.events).map(|hash| sum.wrapping_add(hash));
        }
    }
}

/// A walk of its own, so that only a program that sends JSON compiles a parser for each event.
pub struct JsonSend<'a, R> {
    events: &'a mut R,
    name: &'a str,
    json: &'a str,
    origin: Origin,
    sent: Option<Result>,
}

impl<R: Registry, E: EventOf<R, __EntryPersistence: Persistence<R, E>>> Visit<R, E>
    for JsonSend<'_, R>
{
    fn visit(&mut self) {
        if self.sent.is_none() && E::__ENTRY.name == self.name {
            self.sent = E::__EntryPersistence::send_json(self.events, self.json, self.origin);
        }
    }
}

/// Every queue of `R`, sorted by name and field. Only a program that saves compiles this walk.
pub struct SavedQueues<R>(pub Vec<SavedQueue<R>>);

impl<R> SavedQueues<R> {
    fn insert(&mut self, queue: SavedQueue<R>) {
        let key = |queue: &SavedQueue<R>| (queue.entry.name, queue.entry.field);
        let place = self.0.partition_point(|other| key(other) <= key(&queue));
        self.0.insert(place, queue);
    }
}

impl<R: Registry, E> Visit<R, E> for SavedQueues<R>
where
    E: EventOf<R, __EntryPersistence: Persistence<R, E>, Queue: Queue<__Store: Fill>>,
{
    fn visit(&mut self) {
        self.insert(SavedQueue::of::<E>(E::__EntryPersistence::saved_events()));
    }
}

fn hash_queue<S: Store<Event: Serialize>>(name: &str, buffer: &DoubleBuffer<S>) -> Result<u64> {
    let (readable, store) = (buffer.view().readable(), buffer.store());
    if readable.is_empty() && store.pending_len() == 0 {
        return Ok(0);
    }
    let mut digest = digest();
    (digest.value(&(name, readable.len(), store.pending_len())))
        .and_then(|()| readable.iter().chain(store.pending()).try_for_each(|e| digest.value(e)))
        .map_err(|error| error.within(Step::Event(name)))?;
    Ok(digest.hash())
}
