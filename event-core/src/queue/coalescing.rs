//! The queue that merges events with equal keys as they are sent.

use alloc::vec::Vec;
use core::any::type_name;
use core::hash::Hash;
use core::mem;

use super::double_buffer::DoubleBuffer;
use super::growable::VecPair;
use super::origin::Origin;
use super::store::Store;
use super::writer::{StoreWriter, Writer};
use crate::key_table::KeyTable;

/// How the events of a [`CoalescingQueue`] merge.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has `#[event(coalesce)]`, but does not say how it merges",
    label = "add `impl Coalesce for {Self}`, with `key` and `merge`"
)]
pub trait Coalesce {
    /// The value that decides which events merge: those with equal keys do. With `()`, all events of a
    /// frame become one.
    type Key: Eq + Hash;

    /// Returns this event's key. The queue calls this method often, so it should be cheap.
    fn key(&self) -> Self::Key;

    /// Folds a later event with the same key into this one. A debug build panics if that changes the key.
    fn merge(&mut self, later: Self);
}

/// The queue of `#[event(coalesce)]`: events of one frame with equal keys are merged into one event,
/// which keeps the place of the first in the order. A frame can have up to 2³² keys.
///
/// ```
/// use event_core::{Coalesce, CoalescingQueue};
///
/// #[derive(Debug, PartialEq)]
/// struct Damage { target: u32, amount: u32 }
///
/// impl Coalesce for Damage {
///     type Key = u32;
///     fn key(&self) -> u32 { self.target }
///     fn merge(&mut self, later: Self) { self.amount += later.amount }
/// }
///
/// let mut queue = CoalescingQueue::new();
/// queue.send_batch([7, 8, 7].map(|target| Damage { target, amount: 5 }));
/// queue.swap_buffers();
/// assert_eq!(queue.read(), [Damage { target: 7, amount: 10 }, Damage { target: 8, amount: 5 }]);
/// ```
pub struct CoalescingQueue<E>(DoubleBuffer<Merging<E>, Vec<u32>>);

queue_api!([E: Coalesce] CoalescingQueue<E>, Merging<E>);
edit_api!([E: Coalesce] CoalescingQueue<E>);
shrink_api!([E: Coalesce] CoalescingQueue<E>);

/// The store of a [`CoalescingQueue`]: the buffers of a default queue, and an index of the pending events
/// by key.
pub struct Merging<E> {
    events: VecPair<E>,
    /// Finds, by key, the pending event that a newly sent event should merge into.
    index: KeyIndex,
    /// A second lookup table, which trades places with `index` during `settle`. Nothing may then merge into
    /// the events that were already pending, so their table waits here, and their keys need not be hashed
    /// again after every `settle`. At other times this is an empty table, which the next `settle` will use
    /// for the events that are sent during it.
    set_aside: KeyIndex,
    is_sealed: bool,
}

impl<E> Merging<E> {
    const fn of(events: VecPair<E>) -> Self {
        Self { events, index: KeyIndex::EMPTY, set_aside: KeyIndex::EMPTY, is_sealed: false }
    }
}

impl<E: Coalesce> Merging<E> {
    fn forget_keys(&mut self) {
        self.unseal_pending();
        self.index.restart_at(0);
    }
}

/// An index that finds a pending event by its key. It may lag behind the events, and adds the missing
/// ones at the next send. So restoring a queue from a snapshot or a copy does not call the user's `key`.
struct KeyIndex {
    keys: KeyTable,
    /// The index of the first pending event that has not yet been added to `keys`.
    end: usize,
}

impl KeyIndex {
    const EMPTY: Self = Self { keys: KeyTable::EMPTY, end: 0 };

    /// Empties the index, and makes it ignore the pending events before `start`, so that nothing merges
    /// into them.
    #[inline]
    fn restart_at(&mut self, start: usize) {
        self.end = start;
        self.keys.clear();
    }

    /// Adds the events that are not in the index yet.
    #[cold]
    fn catch_up<E: Coalesce>(&mut self, events: &[E]) {
        while let Some(key) = events.get(self.end).map(E::key) {
            self.keys.adder().find_or_add(&key, self.end, |first| has_key(events, first, &key));
            self.end += 1;
        }
    }
}

/// Whether there is an event at `index`, and it has this key.
#[inline]
fn has_key<E: Coalesce>(events: &[E], index: usize, key: &E::Key) -> bool {
    events.get(index).is_some_and(|event| event.key() == *key)
}

/// Merges `later` into `first`, both of which have this key.
#[inline]
fn merge<E: Coalesce>(first: &mut E, later: E, key: &E::Key) {
    first.merge(later);
    // If the merge changed the key, the queue's lookup table would still list the event under its old key, so
    // later events would merge into it only by chance.
    debug_assert!(
        first.key() == *key,
        "`Coalesce::merge` changed the key of a `{}`; leave the fields that `key` reads as they are",
        type_name::<E>()
    );
}

pub struct MergingWriter<'a, E> {
    events: &'a mut Vec<E>,
    index: &'a mut KeyIndex,
}

impl<E: Coalesce> Writer<E> for MergingWriter<'_, E> {
    #[inline]
    fn push(&mut self, event: E, _: Origin) {
        let (events, index) = (&mut *self.events, &mut *self.index);
        if index.end < events.len() {
            index.catch_up(events);
        }
        let key = event.key();
        match index
            .keys
            .adder()
            .find_or_add(&key, events.len(), |first| has_key(events, first, &key))
        {
            Some(first) => merge(&mut events[first], event, &key),
            None => {
                Vec::push(events, event);
                index.end += 1;
            }
        }
    }

    fn append_frame(&mut self, frame: &mut Vec<E>, _: Origin) {
        self.index.catch_up(self.events);
        for event in frame.drain(..) {
            let key = event.key();
            match self.index.keys.find(&key, |first| self.events[first].key() == key) {
                Some(first) => merge(&mut self.events[first], event, &key),
                None => Vec::push(self.events, event),
            }
        }
    }
}

impl<E: Coalesce> StoreWriter<E> for MergingWriter<'_, E> {
    #[inline]
    fn pending_len(&self) -> usize {
        self.events.len()
    }
}

impl<E: Coalesce> Store for Merging<E> {
    type Event = E;
    type Held = Vec<E>;
    type Listed = Vec<u32>;
    #[cfg(feature = "serde")]
    type Buffer = Vec<E>;
    type Writer<'a>
        = MergingWriter<'a, E>
    where
        E: 'a;

    const EMPTY: Self = Self::of(VecPair::EMPTY);

    #[inline]
    fn held(&self) -> &Vec<E> {
        self.events.held()
    }

    fn pending_runs(&self) -> [&[E]; 2] {
        self.events.pending_runs()
    }

    #[inline]
    fn pending_len(&self) -> usize {
        self.events.pending_len()
    }

    #[inline]
    fn split(&mut self) -> (&mut Vec<E>, MergingWriter<'_, E>) {
        let (read, events) = self.events.split();
        (read, MergingWriter { events, index: &mut self.index })
    }

    fn retire(&mut self, frame_len: usize) {
        self.events.retire(frame_len);
    }

    fn publish(&mut self) {
        self.forget_keys();
        self.events.publish();
    }

    fn promote(&mut self, start: usize, count: usize) {
        self.index.restart_at(start);
        self.events.promote(start, count);
    }

    #[cfg(feature = "serde")]
    fn fill(&mut self, held: usize, events: impl Iterator<Item = E>) {
        self.events.fill(held, events);
    }

    fn take_all(&mut self) -> impl Iterator<Item = E> {
        self.forget_keys();
        self.events.take_all()
    }

    fn clear(&mut self) {
        self.forget_keys();
        self.events.clear();
    }

    fn shrink_to_fit(&mut self) {
        self.events.shrink_to_fit();
        // Both lookup tables can be discarded. `set_aside` has entries only while `settle` keeps new sends
        // from merging into the pending events, and `settle` borrows the queue for all of that time. The next
        // send rebuilds `index`.
        (self.index, self.set_aside) = (KeyIndex::EMPTY, KeyIndex::EMPTY);
    }

    fn bytes(&self) -> usize {
        self.events.bytes() + self.index.keys.bytes() + self.set_aside.keys.bytes()
    }

    fn seal_pending(&mut self) {
        if !mem::replace(&mut self.is_sealed, true) {
            mem::swap(&mut self.index, &mut self.set_aside);
        }
        self.index.restart_at(self.pending_len());
    }

    fn unseal_pending(&mut self) {
        if mem::take(&mut self.is_sealed) {
            self.index.restart_at(0);
            mem::swap(&mut self.index, &mut self.set_aside);
        }
    }

    fn merge_pending(&mut self, start: usize, mut each: impl FnMut(bool) -> bool) {
        self.unseal_pending();
        if 0 < start && start < self.pending_len() {
            for event in self.events.pending.split_off(start) {
                let len = self.pending_len();
                self.split().1.push(event, Origin::caller());
                each(self.pending_len() > len);
            }
        }
    }
}

impl<E: Coalesce + Clone> Clone for Merging<E> {
    fn clone(&self) -> Self {
        Self::of(self.events.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.forget_keys();
        self.events.clone_from(&source.events);
    }
}
