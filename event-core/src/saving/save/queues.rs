//! Hides the type of each queue behind function pointers, so that saving and loading a registry are plain
//! loops.

use core::mem;

use super::form::Lengths;
use crate::catalog::{Staged, StoredEvent};
use crate::encoding::error::{CodecError, Result};
use crate::queue::{Counters, Store};
use crate::registry::routing::event_of::{StoreOf, buffer, buffer_mut};
use crate::registry::routing::listing::Listing;
use crate::registry::routing::walk::VisitAll;
use crate::registry::{EventOf, Registry};

/// One queue of this build's registry, transient or not. It is not generic, so the code that uses it is compiled
/// only once.
pub struct OwnQueue {
    pub listing: &'static Listing,
    /// Whether the event has an explicit `#[event(name = "..")]`, on its type or on its entry in the
    /// registry.
    pub is_named: bool,
    /// How many events of earlier frames the queue keeps.
    pub max_history: usize,
    pub capacity: Option<usize>,
    /// The event's index in the table of events that are not transient. `None` if the event is transient.
    pub stored: Option<usize>,
    /// The index of the queue's `Accessor`.
    pub accessor: usize,
}

/// The functions that reach one queue of the registry `R`.
pub struct Accessor<R: Registry> {
    pub state: fn(&R) -> QueueBookkeeping,
    /// Replaces the queue's contents with a state that `adapt` returned, and with the events that were
    /// decoded for it.
    pub load: fn(&mut R, &QueueBookkeeping, &mut Staged<R>),
}

/// The state of a queue, without the events themselves.
pub struct QueueBookkeeping {
    pub counters: Counters,
    /// The positions (sequence numbers in the queue) of the first few events that the queue holds, oldest first,
    /// each as `counters.total` minus the position. The events after those have the consecutive positions just below
    /// `counters.total`. The list is usually empty: a queue stores positions only for `retain` and `drain`, which
    /// can leave gaps.
    pub distances: Vec<u64>,
    pub lengths: Lengths,
}

impl QueueBookkeeping {
    pub fn empty(counters: Counters) -> Self {
        Self { counters, distances: Vec::new(), lengths: Lengths::default() }
    }
}

/// Returns every queue of `R`, including the transient ones, sorted by name and then by field. The second list
/// has their accessors.
pub fn own_queues<R: Registry>(
    table: &[&'static dyn StoredEvent<R>],
) -> (Vec<OwnQueue>, Vec<Accessor<R>>) {
    let (mut queues, mut accessors) = (Vec::new(), Vec::new());
    R::__visit_all(CollectQueues(&mut queues, &mut accessors));
    find_stored(&mut queues, table.len(), &|index| table[index].listing());
    (queues, accessors)
}

/// Sets `stored` in the sorted `queues`. The table of events that are not transient has `len` entries, and
/// `listing` returns the listing of the entry at an index.
fn find_stored(queues: &mut [OwnQueue], len: usize, listing: &dyn Fn(usize) -> &'static Listing) {
    let mut indices = (0..len).peekable();
    for queue in queues {
        queue.stored = indices.next_if(|&index| listing(index) == queue.listing);
    }
}

/// Inserts `queue` at its place in the order of names and fields.
fn insert_in_order(queues: &mut Vec<OwnQueue>, queue: OwnQueue) {
    let key = |queue: &OwnQueue| (queue.listing.name, queue.listing.field);
    queues.insert(queues.partition_point(|other| key(other) <= key(&queue)), queue);
}

struct CollectQueues<'a, R: Registry>(&'a mut Vec<OwnQueue>, &'a mut Vec<Accessor<R>>);

impl<R: Registry> VisitAll<R> for CollectQueues<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        let Self(queues, accessors) = self;
        let queue = OwnQueue {
            listing: E::__LISTING,
            is_named: E::__IS_NAMED || !E::__WRITTEN.name.is_empty(),
            max_history: StoreOf::<E>::HISTORY,
            capacity: StoreOf::<E>::CAPACITY,
            stored: None,
            accessor: queues.len(),
        };
        insert_in_order(queues, queue);
        accessors.push(Accessor { state: state_of::<R, E>, load: load::<R, E> });
    }
}

fn state_of<R: Registry, E: EventOf<R>>(registry: &R) -> QueueBookkeeping {
    let buffer = buffer::<R, E>(registry);
    let (view, pending) = (buffer.view(), buffer.store.pending_len());
    QueueBookkeeping {
        counters: buffer.counters(),
        distances: view.positions.distances().map(u64::from).collect(),
        lengths: Lengths { history: view.start, readable: view.readable().len(), pending },
    }
}

/// Converts the state that was saved from any kind of queue to a state that `queue` can have, or fails if the
/// saved state is impossible. It cuts off the history that `queue` does not keep, and adjusts the counters that
/// do not apply to it.
pub fn adapt(
    queue: &OwnQueue,
    QueueBookkeeping { mut counters, mut distances, mut lengths }: QueueBookkeeping,
) -> Result<QueueBookkeeping> {
    let expired = lengths.history.saturating_sub(queue.max_history);
    lengths.history -= expired;
    distances.drain(..expired.min(distances.len()));
    match queue.capacity {
        Some(capacity) => {
            counters.removed = counters.removed.min((capacity - lengths.readable) as u64);
        }
        None => counters.dropped = 0,
    }
    if queue.max_history > 0 {
        (counters.removed, counters.is_edited, counters.is_drained) = (0, false, false);
    }
    let held = (lengths.history, lengths.readable);
    (counters.check(&mut distances.iter().copied(), held, queue.max_history, queue.capacity))
        .map_err(|reason| CodecError::invalid(format_args!("impossible queue: {reason}")))?;
    Ok(QueueBookkeeping { counters, distances, lengths })
}

fn load<R: Registry, E: EventOf<R>>(
    registry: &mut R,
    state: &QueueBookkeeping,
    staged: &mut Staged<R>,
) {
    let mut events = mem::take(staged.buffer::<E>());
    let QueueBookkeeping { counters, ref distances, lengths } = *state;
    // Drop the oldest events of the history, which `adapt` left out of `lengths` because this kind of queue
    // does not keep them.
    events.drain(..events.len() - lengths.sum());
    let (mut distances, held) = (distances.iter().copied(), (lengths.history, lengths.readable));
    buffer_mut::<R, E>(registry).load(counters, &mut distances, held, events.into_iter());
}
