use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::double_buffer::DoubleBuffer;
use super::growable::VecPair;
use super::store::Store;
use super::writer::Writer;

/// How the events of a [`CoalescingQueue`] merge.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has `#[event(coalesce)]`, but does not say how it merges",
    label = "add `impl Coalesce for {Self}`, with `key` and `merge`"
)]
pub trait Coalesce {
    /// What events that merge have in common. With `()`, all events of a frame become one.
    type Key: Eq + Hash;

    /// This event's key. It is called often, so it should be cheap.
    fn key(&self) -> Self::Key;

    /// Folds a later event with the same key into this one. It must not change the key.
    fn merge(&mut self, later: Self);
}

/// The queue of `#[event(coalesce)]`: events of one frame with equal keys become one, at the place
/// of the first.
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
pub struct CoalescingQueue<E>(DoubleBuffer<Merging<E>>);

queue_api!([E: Coalesce] CoalescingQueue<E>, Merging<E>);
edit_api!([E: Coalesce] CoalescingQueue<E>);
shrink_api!([E: Coalesce] CoalescingQueue<E>);

pub struct Merging<E> {
    events: VecPair<E>,
    index: Index,
}

/// Finds a pending event by its key. It holds no keys, so they need no bounds such as `Send`, and
/// it catches up lazily, so restoring a snapshot runs no user code.
struct Index {
    /// Each entry is a key's hash and the index of the first pending event that has it.
    table: HashTable<(u64, usize)>,
    /// Pending events from this index on are not in the table yet.
    covered: usize,
    /// Seeded at random, against keys chosen to collide. Order never depends on it.
    hasher: Option<RandomState>,
}

impl Index {
    const EMPTY: Self = Self { table: HashTable::new(), covered: 0, hasher: None };

    fn restart_at(&mut self, covered: usize) {
        self.table.clear();
        self.covered = covered;
    }

    /// The index of the first of `events` with this key, or else the key's hash.
    #[inline]
    fn find<E: Coalesce>(&mut self, events: &[E], key: &E::Key) -> Result<usize, u64> {
        let hash = self.hasher.get_or_insert_with(RandomState::default).hash_one(key);
        let found = self.table.find(hash, |&(_, index)| events[index].key() == *key);
        found.map(|&(_, index)| index).ok_or(hash)
    }

    #[inline]
    fn cover_next(&mut self, hash: u64) {
        self.table.insert_unique(hash, (hash, self.covered), |&(hash, _)| hash);
        self.covered += 1;
    }

    #[cold]
    fn catch_up<E: Coalesce>(&mut self, events: &[E]) {
        while let Some(event) = events.get(self.covered) {
            match self.find(events, &event.key()) {
                Ok(_) => self.covered += 1,
                Err(hash) => self.cover_next(hash),
            }
        }
    }
}

pub struct MergingWriter<'a, E> {
    events: &'a mut Vec<E>,
    index: &'a mut Index,
}

impl<E: Coalesce> Writer<E> for MergingWriter<'_, E> {
    #[inline]
    fn push(&mut self, event: E) {
        if self.index.covered < self.events.len() {
            self.index.catch_up(self.events);
        }
        match self.index.find(self.events, &event.key()) {
            Ok(first) => self.events[first].merge(event),
            Err(hash) => {
                self.events.push(event);
                self.index.cover_next(hash);
            }
        }
    }

    fn append_frame(&mut self, frame: &mut Vec<E>) {
        self.index.catch_up(self.events);
        for event in frame.drain(..) {
            match self.index.find(self.events, &event.key()) {
                Ok(first) => self.events[first].merge(event),
                Err(_) => self.events.push(event),
            }
        }
    }
}

impl<E: Coalesce> Store for Merging<E> {
    type Event = E;
    type Held = Vec<E>;
    type Writer<'a>
        = MergingWriter<'a, E>
    where
        E: 'a;

    const EMPTY: Self = Self { events: VecPair::EMPTY, index: Index::EMPTY };

    #[inline]
    fn held(&self) -> &Vec<E> {
        self.events.held()
    }

    fn pending(&self) -> impl Iterator<Item = &E> + Clone {
        self.events.pending()
    }

    #[inline]
    fn pending_len(&self) -> usize {
        self.events.pending_len()
    }

    #[inline]
    fn split(&mut self) -> (&mut Vec<E>, MergingWriter<'_, E>) {
        let (held, events) = self.events.split();
        (held, MergingWriter { events, index: &mut self.index })
    }

    #[inline]
    fn writer(&mut self) -> MergingWriter<'_, E> {
        self.split().1
    }

    fn retire(&mut self, frame_len: usize) {
        self.events.retire(frame_len);
    }

    fn publish(&mut self) {
        self.unseal_pending();
        self.events.publish();
    }

    fn promote(&mut self, start: usize, count: usize) {
        self.unseal_pending();
        self.events.promote(start, count);
    }

    fn clear(&mut self) {
        self.unseal_pending();
        self.events.clear();
    }

    fn shrink_to_fit(&mut self) {
        self.events.shrink_to_fit();
        self.index.table.shrink_to_fit(|&(hash, _)| hash);
    }

    fn bytes(&self) -> usize {
        self.events.bytes() + self.index.table.allocation_size()
    }

    fn seal_pending(&mut self) {
        self.index.restart_at(self.pending_len());
    }

    fn unseal_pending(&mut self) {
        self.index.restart_at(0);
    }

    fn merge_pending(&mut self, start: usize) {
        self.unseal_pending();
        if 0 < start && start < self.pending_len() {
            let later = self.events.write.split_off(start);
            self.writer().push_all(later);
        }
    }
}

impl<E: Coalesce + Clone> Clone for Merging<E> {
    fn clone(&self) -> Self {
        Self { events: self.events.clone(), index: Index::EMPTY }
    }

    fn clone_from(&mut self, source: &Self) {
        self.unseal_pending();
        self.events.clone_from(&source.events);
    }
}

#[cfg(feature = "serde")]
impl<E: Coalesce> super::snapshot::Rebuild for Merging<E> {
    type List = Vec<E>;

    fn rebuild(_history: Vec<E>, read: Vec<E>, write: Vec<E>, _dropped: u64) -> Self {
        Self { events: VecPair { read, write }, index: Index::EMPTY }
    }
}
