//! Hides the type of each queue behind function pointers, so that saving and loading a registry are plain
//! loops.

use core::mem;

use super::form::Lengths;
use crate::catalog::{Staged, StoredEvent};
use crate::encoding::error::{CodecError, Result};
use crate::queue::{Counters, DoubleBuffer, Store};
use crate::registry::routing::event_of::{StoreOf, buffer, buffer_mut};
use crate::registry::routing::listing::Listing;
use crate::registry::routing::walk::VisitAll;
use crate::registry::{EventOf, Registry};

/// One queue of this build's registry `R`, transient or not, with its type erased.
pub struct OwnQueue<R: Registry> {
    pub listing: &'static Listing,
    /// Whether the event has an explicit `#[event(name = "..")]`, on its type or on its entry in the
    /// registry.
    pub is_named: bool,
    pub capacity: Option<usize>,
    /// The event's index in the table of events that are not transient, and its entry there. `None` if the
    /// event is transient.
    pub stored: Option<(usize, &'static dyn StoredEvent<R>)>,
    pub state: fn(&R) -> QueueBookkeeping,
    /// Converts the state that was saved from any kind of queue to a state that this kind of queue can
    /// have, or fails if the saved state is impossible.
    pub adapt: fn(QueueBookkeeping) -> Result<QueueBookkeeping>,
    /// Replaces the queue's contents with a state that `adapt` returned, and with the events that were
    /// decoded for it.
    pub load: fn(&mut R, &QueueBookkeeping, &mut Staged<R>),
}

/// The state of a queue, without the events themselves.
pub struct QueueBookkeeping {
    pub counters: Counters,
    /// The positions (sequence numbers in the queue) of the oldest history and readable events, each as
    /// `counters.total` minus the position. The events after those have the consecutive positions just below
    /// `counters.total`. It is usually empty: a queue stores positions only for `retain` and `drain`, which
    /// can leave gaps.
    pub distances: Vec<u64>,
    pub lengths: Lengths,
}

impl QueueBookkeeping {
    pub fn empty(counters: Counters) -> Self {
        Self { counters, distances: Vec::new(), lengths: Lengths::default() }
    }
}

/// Returns every queue of `R`, including the transient ones, sorted by name and then by field.
pub fn own_queues<R: Registry>(table: &[&'static dyn StoredEvent<R>]) -> Vec<OwnQueue<R>> {
    let mut queues = Vec::new();
    R::__visit_all(CollectQueues(&mut queues));
    let mut stored = table.iter().copied().enumerate().peekable();
    for queue in &mut queues {
        queue.stored = stored.next_if(|(_, event)| event.listing() == queue.listing);
    }
    queues
}

/// Inserts `queue` at its place in the order of names and fields. Sorting afterwards would cost build time,
/// since the sort would be compiled again for each registry.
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

/// Converts the state that was saved from any kind of queue to a state that a queue with the store `S` can
/// have. It cuts off the history that `S` does not keep, and adjusts the counters that do not apply to `S`.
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
    // Drop the oldest events of the history, which `adapt` left out of `lengths` because this kind of queue
    // does not keep them.
    events.drain(..events.len() - lengths.sum());
    let (distances, held) = (distances.iter().copied(), (lengths.history, lengths.readable));
    buffer.load(counters, distances, held, events.into_iter());
}
