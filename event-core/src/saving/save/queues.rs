//! Erases the type of a queue, so that saving and loading are plain loops.

use core::mem;

use super::form::Lengths;
use crate::catalog::{Staged, StoredEvent};
use crate::encoding::error::{CodecError, Result};
use crate::queue::{Counters, DoubleBuffer, Store};
use crate::registry::routing::event_of::{StoreOf, buffer, buffer_mut};
use crate::registry::routing::listing::Listing;
use crate::registry::routing::walk::VisitAll;
use crate::registry::{EventOf, Registry};

pub struct OwnQueue<R: Registry> {
    pub listing: &'static Listing,
    /// Whether its type or its entry has `#[event(name = "..")]`.
    pub is_named: bool,
    pub capacity: Option<usize>,
    /// Its place in the table of stored events, with that event. `None` if it is transient.
    pub stored: Option<(usize, &'static dyn StoredEvent<R>)>,
    pub state: fn(&R) -> QueueBookkeeping,
    /// Turns the state of a queue of any kind into one that this kind can have.
    pub adapt: fn(QueueBookkeeping) -> Result<QueueBookkeeping>,
    /// Gives the queue a state from `adapt`, and the events that are staged for it.
    pub load: fn(&mut R, &QueueBookkeeping, &mut Staged<R>),
}

/// All of a queue but its events.
pub struct QueueBookkeeping {
    pub counters: Counters,
    /// Those of the events whose positions are listed.
    pub distances: Vec<u64>,
    pub lengths: Lengths,
}

impl QueueBookkeeping {
    pub fn empty(counters: Counters) -> Self {
        Self { counters, distances: Vec::new(), lengths: Lengths::default() }
    }
}

/// Every queue of `R`, sorted by name and field.
pub fn own_queues<R: Registry>(table: &[&'static dyn StoredEvent<R>]) -> Vec<OwnQueue<R>> {
    let mut queues = Vec::new();
    R::__visit_all(CollectQueues(&mut queues));
    let mut stored = table.iter().copied().enumerate().peekable();
    for queue in &mut queues {
        queue.stored = stored.next_if(|(_, event)| event.listing() == queue.listing);
    }
    queues
}

/// A sort would be compiled anew for each registry.
fn insert_in_order<R: Registry>(queues: &mut Vec<OwnQueue<R>>, queue: OwnQueue<R>) {
    let key = |queue: &OwnQueue<R>| (queue.listing.name, queue.listing.field);
    queues.insert(queues.partition_point(|other| key(other) <= key(&queue)), queue);
}

struct CollectQueues<'a, R: Registry>(&'a mut Vec<OwnQueue<R>>);

impl<R: Registry> VisitAll<R> for CollectQueues<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        insert_in_order(
            self.0,
            OwnQueue {
                listing: E::__LISTING,
                is_named: E::__IS_NAMED || !E::__WRITTEN.name.is_empty(),
                capacity: StoreOf::<E>::CAPACITY,
                stored: None,
                state: |registry| state_of(buffer::<R, E>(registry)),
                adapt: adapt::<StoreOf<E>>,
                load: |registry, state, staged| {
                    load(buffer_mut::<R, E>(registry), state, mem::take(staged.buffer::<E>()));
                },
            },
        );
    }
}

fn state_of<S: Store>(buffer: &DoubleBuffer<S>) -> QueueBookkeeping {
    let (view, pending) = (buffer.view(), buffer.store.pending_len());
    QueueBookkeeping {
        counters: buffer.counters(),
        distances: view.positions.distances().map(u64::from).collect(),
        lengths: Lengths { history: view.start, readable: view.readable().len(), pending },
    }
}

fn adapt<S: Store>(
    QueueBookkeeping { mut counters, mut distances, mut lengths }: QueueBookkeeping,
) -> Result<QueueBookkeeping> {
    let expired = lengths.history.saturating_sub(S::HISTORY);
    lengths.history -= expired;
    distances.drain(..expired.min(distances.len()));
    match S::CAPACITY {
        Some(capacity) => {
            counters.removed = counters.removed.min((capacity - lengths.readable) as u64);
        }
        None => counters.dropped = 0,
    }
    if S::HISTORY > 0 {
        (counters.removed, counters.is_edited, counters.is_drained) = (0, false, false);
    }
    (counters.check::<S>(distances.iter().copied(), (lengths.history, lengths.readable)))
        .map_err(|reason| CodecError::invalid(format_args!("impossible queue: {reason}")))?;
    Ok(QueueBookkeeping { counters, distances, lengths })
}

fn load<S: Store>(
    buffer: &mut DoubleBuffer<S>,
    state: &QueueBookkeeping,
    mut events: Vec<S::Event>,
) {
    let QueueBookkeeping { counters, ref distances, lengths } = *state;
    // These are the oldest of the history, for which this kind of queue has no room.
    events.drain(..events.len() - lengths.sum());
    let (distances, held) = (distances.iter().copied(), (lengths.history, lengths.readable));
    buffer.load(counters, distances, held, events.into_iter());
}
