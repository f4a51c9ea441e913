use alloc::vec::Vec;
use core::hash::Hash;

use super::double_buffer::DoubleBuffer;
use super::frame::Frame;
use super::growable::VecPair;
use super::half::{Framed, Together};
use super::key_index::KeyIndex;
use super::origin::Origin;
use super::store::Store;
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
    type Lending = Together;
    type Writer<'a>
        = MergingWriter<'a, E>
    where
        E: 'a;

    const EMPTY: Self = Self { events: VecPair::EMPTY, index: KeyIndex::EMPTY };

    #[inline]
    fn held(&self) -> &Vec<E> {
        self.events.held()
    }

    #[inline(always)]
    fn frame(&self) -> &Frame {
        &self.events.read.frame
    }

    #[inline(always)]
    fn frame_mut(&mut self) -> &mut Frame {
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
    fn split(&mut self) -> (&mut Framed<Vec<E>>, MergingWriter<'_, E>) {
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
        self.index.shrink_to_fit();
    }

    fn bytes(&self) -> usize {
        self.events.bytes() + self.index.bytes()
    }

    fn seal_pending(&mut self) {
        self.index.restart_at(self.pending_len());
    }

    fn unseal_pending(&mut self) {
        self.index.restart_at(0);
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
        Self { events: self.events.clone(), index: KeyIndex::EMPTY }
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
        Self { events: VecPair { read: Framed::first(read), write }, index: KeyIndex::EMPTY }
    }
}
