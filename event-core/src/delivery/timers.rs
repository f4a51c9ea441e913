#[cfg(feature = "serde")]
mod snapshot;

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::fmt::{self, Debug, Formatter};
use core::hash::{Hash, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use crate::Sends;

/// Events that wait for a number of ticks before they are sent.
///
/// Adding and cancelling take logarithmic time at most, amortized, and a tick with nothing due takes
/// constant time. Timers are plain data, so they belong in a rollback snapshot.
///
/// ```
/// use event_core::prelude::*;
///
/// let mut timers = Timers::new();
/// let mut queue = EventQueue::new();
/// timers.after(2, "respawn");
/// let fuse = timers.after(1, "explode");
/// assert_eq!(timers.cancel(fuse), Some("explode"));
///
/// timers.tick(&mut queue);
/// timers.tick(&mut queue);
/// queue.swap_buffers();
/// assert_eq!(queue.read(), ["respawn"]);
/// ```
pub struct Timers<E> {
    /// The due tick and the event of each live timer.
    live: HashMap<TimerId, (u64, E), FixedState>,
    /// Earliest first, and ties by id. Cancelled timers stay until they outnumber the live ones.
    schedule: BinaryHeap<Reverse<(u64, TimerId)>>,
    now: u64,
    next_id: u64,
}

/// Names a timer of one [`Timers`], to cancel it. Ids are never reused, and they stay valid in clones
/// and serialized copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct TimerId(u64);

/// A live timer as users can observe it.
#[derive(Debug, PartialEq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
struct Timer<E> {
    id: TimerId,
    ticks: u64,
    event: E,
}

impl<E> Timers<E> {
    /// No timers. It allocates nothing.
    #[must_use]
    pub const fn new() -> Self {
        let live = HashMap::with_hasher(FixedState::with_seed(0));
        Self { live, schedule: BinaryHeap::new(), now: 0, next_id: 0 }
    }

    /// Has the `ticks`-th call of [`tick`](Self::tick) from now send `event`; 0 counts as 1. Events
    /// that are due together are sent in the order they were added.
    pub fn after(&mut self, ticks: u64, event: E) -> TimerId {
        let id = TimerId(self.next_id);
        self.next_id += 1;
        self.insert(id, self.now.saturating_add(ticks.max(1)), event);
        id
    }

    fn insert(&mut self, id: TimerId, due: u64, event: E) {
        self.live.insert(id, (due, event));
        self.schedule.push(Reverse((due, id)));
    }

    /// Stops a timer and returns its event, or `None` if it has fired or was cancelled.
    pub fn cancel(&mut self, id: TimerId) -> Option<E> {
        let (_, event) = self.live.remove(&id)?;
        if self.schedule.len() > 2 * self.live.len() {
            self.schedule.retain(|Reverse((_, id))| self.live.contains_key(id));
        }
        Some(event)
    }

    /// Advances time by one tick and sends the events that are due.
    pub fn tick(&mut self, events: &mut impl Sends<E>) {
        self.now += 1;
        while let Some(&Reverse((due, id))) = self.schedule.peek()
            && due <= self.now
        {
            self.schedule.pop();
            if let Some((_, event)) = self.live.remove(&id) {
                events.send(event);
            }
        }
    }

    /// Cancels every timer. Capacity is kept.
    pub fn clear(&mut self) {
        self.schedule.clear();
        self.live.clear();
    }

    /// How many timers are waiting.
    #[must_use]
    pub fn len(&self) -> usize {
        self.live.len()
    }

    /// Whether no timers are waiting.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.live.is_empty()
    }

    /// The live timers by id, which does not depend on capacity or on what was cancelled.
    fn contents(&self) -> Vec<Timer<&E>> {
        let mut timers: Vec<_> = (self.live.iter())
            .map(|(&id, (due, event))| Timer { id, ticks: due.saturating_sub(self.now), event })
            .collect();
        timers.sort_unstable_by_key(|timer| timer.id);
        timers
    }
}

impl<E> Default for Timers<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E: Clone> Clone for Timers<E> {
    fn clone(&self) -> Self {
        let mut timers = Self::new();
        timers.clone_from(self);
        timers
    }

    /// Reuses this value's memory.
    fn clone_from(&mut self, source: &Self) {
        // The map's own `clone_from` reallocates whenever the two capacities differ.
        self.clear();
        (self.now, self.next_id) = (source.now, source.next_id);
        self.schedule.clone_from(&source.schedule);
        self.live.extend(source.live.iter().map(|(&id, timer)| (id, timer.clone())));
    }
}

/// Compares the waiting timers: their ids, remaining ticks and events.
impl<E: PartialEq> PartialEq for Timers<E> {
    fn eq(&self, other: &Self) -> bool {
        self.contents() == other.contents()
    }
}

impl<E: Eq> Eq for Timers<E> {}

impl<E: Hash> Hash for Timers<E> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.contents().hash(state);
    }
}

impl<E: Debug> Debug for Timers<E> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Timers").field(&self.contents()).finish()
    }
}
