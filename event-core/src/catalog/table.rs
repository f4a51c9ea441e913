//! The events of a registry that are not transient.

use core::marker::PhantomData;

use serde::Serialize;

use super::lineage::Versioned;
use super::stored::{Erased, StoredEvent};
use crate::encoding::digest::digest;
use crate::encoding::error::Step;
use crate::event::{Stored, Transient};
use crate::queue::{DoubleBuffer, Store};
use crate::registry::buffer;
use crate::registry::walk::{Visit, Walk};
use crate::{CodecError, EventOf, Registry};

type Result<T> = core::result::Result<T, CodecError>;

/// A registry whose events are each `Serialize + Deserialize` or `#[event(transient)]`.
///
/// Every such registry implements this trait.
pub trait SerdeRegistry: Registry {
    #[doc(hidden)]
    fn __table() -> Table<Self>;
    #[doc(hidden)]
    fn __sum(&self) -> Result<u64>;
}

impl<R: Registry + Walk<Table<R>> + for<'a> Walk<EventSums<'a, R>>> SerdeRegistry for R {
    fn __table() -> Table<R> {
        let mut table = Table(Vec::new());
        R::walk(&mut table);
        table.0.sort_by_key(|event| event.entry().name);
        table
    }

    fn __sum(&self) -> Result<u64> {
        let mut sums = EventSums { events: self, sum: Ok(0) };
        R::walk(&mut sums);
        sums.sum
    }
}

/// The events of `R` that are not transient, sorted by name.
pub struct Table<R: Registry>(pub Vec<&'static dyn StoredEvent<R>>);

/// Chooses by an entry's persistence whether its event needs serde's traits.
pub trait Persistence<R: Registry, E> {
    fn erase() -> Option<&'static dyn StoredEvent<R>>;
    fn sum(events: &R) -> Result<u64>;
}

impl<R: Registry, E> Persistence<R, E> for Transient {
    fn erase() -> Option<&'static dyn StoredEvent<R>> {
        None
    }

    fn sum(_: &R) -> Result<u64> {
        Ok(0)
    }
}

impl<R: Registry, E: EventOf<R> + Versioned> Persistence<R, E> for Stored {
    fn erase() -> Option<&'static dyn StoredEvent<R>> {
        Some(&Erased::<E>(PhantomData))
    }

    fn sum(events: &R) -> Result<u64> {
        hash_queue(E::__ENTRY.name, buffer::<R, E>(events))
    }
}

impl<R: Registry, E: EventOf<R, __EntryPersistence: Persistence<R, E>>> Visit<R, E> for Table<R> {
    fn visit(&mut self) {
        self.0.extend(E::__EntryPersistence::erase());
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

fn hash_queue<S: Store<Event: Serialize>>(name: &str, buffer: &DoubleBuffer<S>) -> Result<u64> {
    let (readable, store) = (buffer.view().readable(), buffer.store());
    if readable.is_empty() && store.pending_len() == 0 {
        return Ok(0);
    }
    let mut digest = digest();
    (digest.value(&(name, readable.len(), store.pending_len())))
        .and_then(|()| readable.iter().chain(store.pending()).try_for_each(|e| digest.value(e)))
        .map_err(|error| error.within(Step::Event(name)))?;
    Ok(digest.output.digest())
}
