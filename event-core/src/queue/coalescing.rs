use alloc::vec::Vec;
use core::hash::Hash;
use core::mem;

use super::double_buffer::DoubleBuffer;
use super::growable::VecPair;
use super::half::Together;
use super::key_index::KeyIndex;
use super::origin::Origin;
use super::store::{FrameOf, Store, UniqueHalf};
use super::writer::{StoreWriter, Writer};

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
/// of the first. A frame can have up to 2³² keys.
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
    index: KeyIndex,
    /// While the pending events are sealed, their index waits here, or each `settle` would have to
    /// hash them all again. Otherwise this is the empty index for the rounds of the next one.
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

pub struct MergingWriter<'a, E> {
    events: &'a mut Vec<E>,
    index: &'a mut KeyIndex,
}

impl<E: Coalesce> MergingWriter<'_, E> {
    /// For an event whose key is not where the index guessed.
    #[inline(never)]
    fn search_and_push(self, event: E) {
        if self.index.is_behind(self.events.len()) {
            self.index.catch_up(self.events, E::key);
        }
        match self.index.find(self.events, &event.key(), E::key) {
            Ok(first) => self.events[first].merge(event),
            Err(hash) => {
                Vec::push(self.events, event);
                self.index.add_next(Some(hash));
            }
        }
    }
}

impl<E: Coalesce> Writer<E> for MergingWriter<'_, E> {
    #[inline(always)]
    fn push(&mut self, event: E, _: Origin) {
        let key = event.key();
        match self.index.guess(&key).and_then(|place| self.events.get_mut(place)) {
            Some(first) if first.key() == key => first.merge(event),
            _ => MergingWriter { events: self.events, index: self.index }.search_and_push(event),
        }
    }

    fn append_frame(&mut self, frame: &mut Vec<E>, _: Origin) {
        self.index.catch_up(self.events, E::key);
        for event in frame.drain(..) {
            match self.index.find(self.events, &event.key(), E::key) {
                Ok(first) => self.events[first].merge(event),
                Err(_) => Vec::push(self.events, event),
            }
        }
    }
}

impl<E: Coalesce> StoreWriter<E> for MergingWriter<'_, E> {
    #[inline(always)]
    fn pending_len(&self) -> usize {
        self.events.len()
    }
}

impl<E: Coalesce> Store for Merging<E> {
    type Event = E;
    type Held = Vec<E>;
    type Listed = Vec<u32>;
    type Lending = Together;
    type Writer<'a>
        = MergingWriter<'a, E>
    where
        E: 'a;

    const EMPTY: Self = Self::of(VecPair::EMPTY);

    #[inline]
    fn held(&self) -> &Vec<E> {
        self.events.held()
    }

    #[inline(always)]
    fn frame(&self) -> &FrameOf<Self> {
        &self.events.read.frame
    }

    #[inline(always)]
    fn frame_mut(&mut self) -> &mut FrameOf<Self> {
        &mut self.events.read.frame
    }

    fn pending_runs(&self) -> [&[E]; 2] {
        self.events.pending_runs()
    }

    #[inline]
    fn pending_len(&self) -> usize {
        self.events.pending_len()
    }

    #[inline]
    fn split(&mut self) -> (UniqueHalf<'_, Self>, MergingWriter<'_, E>) {
        let (read, events) = self.events.split();
        (read, MergingWriter { events, index: &mut self.index })
    }

    #[inline]
    fn writer(&mut self) -> MergingWriter<'_, E> {
        self.split().1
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

    fn clear(&mut self) {
        self.forget_keys();
        self.events.clear();
    }

    fn shrink_to_fit(&mut self) {
        self.events.shrink_to_fit();
        self.index.shrink_to_fit();
        self.set_aside.shrink_to_fit();
    }

    fn bytes(&self) -> usize {
        self.events.bytes() + self.index.bytes() + self.set_aside.bytes()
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
            for event in self.events.write.split_off(start) {
                let len = self.pending_len();
                self.writer().push(event, Origin::caller());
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

#[cfg(feature = "serde")]
impl<E: Coalesce> super::Fill for Merging<E> {
    type List = Vec<E>;

    fn fill(
        &mut self,
        held: impl IntoIterator<Item = E>,
        pending: impl IntoIterator<Item = E>,
        dropped: u64,
    ) {
        self.events.fill(held, pending, dropped);
    }
}
