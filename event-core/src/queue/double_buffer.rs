//! The frame logic that every kind of queue shares.

use core::fmt::{self, Debug, Formatter};
use core::hash::{Hash, Hasher};

use super::frame::Frame;
use super::store::Store;
use super::view::{Front, View};

/// A [`Store`] with its counters.
pub struct DoubleBuffer<S> {
    pub(super) store: S,
    pub(super) frame: Frame,
}

/// What a recorder or a replay must know of a queue, whatever it holds.
#[cfg(feature = "record")]
pub struct QueueState {
    /// The positions of this frame's events, removed ones included. A frame starts where the one
    /// before it ended.
    pub frame: core::ops::Range<u64>,
    /// How many more pending events fit before one is dropped.
    pub room: usize,
}

impl<S: Store> DoubleBuffer<S> {
    pub(crate) const EMPTY: Self = Self { store: S::EMPTY, frame: Frame::FIRST };

    #[inline(always)]
    pub(crate) fn store(&self) -> &S {
        &self.store
    }

    #[inline(always)]
    pub(crate) fn store_mut(&mut self) -> &mut S {
        &mut self.store
    }

    #[inline(always)]
    pub(crate) fn view(&self) -> View<'_, S::Event> {
        Front::<S> { held: self.store.held(), frame: &self.frame }.view()
    }

    #[inline(always)]
    pub(crate) fn split(&mut self) -> (Front<'_, S>, S::Writer<'_>) {
        let (held, writer) = self.store.split();
        (Front { held, frame: &self.frame }, writer)
    }

    /// Whether nothing is pending and nothing became readable in this frame.
    #[inline(always)]
    pub(crate) fn is_idle(&self) -> bool {
        self.frame.is_idle(self.store.pending_len())
    }

    #[inline]
    pub(crate) fn swap(&mut self) {
        let sent = self.store.pending_len();
        // Most queues are idle in most frames. One test skips them.
        if !self.frame.is_idle(sent) {
            self.store.publish();
            self.frame.restart();
            self.frame.extend(sent);
            self.store.retire(sent);
        }
    }

    /// Adds `count` pending events, from index `start`, to the current frame.
    pub(crate) fn promote(&mut self, start: usize, count: usize) {
        self.store.promote(start, count);
        self.frame.extend(count);
    }

    /// How many more pending events fit before one is dropped.
    #[cfg(feature = "std")]
    pub(crate) fn room(&self) -> usize {
        S::CAPACITY.map_or(usize::MAX, |capacity| capacity - self.store.pending_len())
    }

    #[cfg(feature = "record")]
    pub(crate) fn state(&self) -> QueueState {
        let frame = self.frame.end().wrapping_sub(self.frame.len() as u64)..self.frame.end();
        QueueState { frame, room: self.room() }
    }

    pub(crate) fn frame_len(&self) -> usize {
        self.frame.len()
    }

    pub(crate) fn clear(&mut self) {
        self.frame.restart();
        self.store.clear();
    }

    /// How many of this frame's events were taken by value.
    #[cfg(feature = "serde")]
    pub(crate) fn drained(&self) -> usize {
        self.frame.len().saturating_sub(self.store.held().len())
    }

    /// The history and the readable events.
    pub(super) fn held_parts(&self) -> (&[S::Event], &[S::Event]) {
        let view = self.view();
        view.held.split_at(view.start)
    }

    pub(super) fn debug(&self, name: &str, formatter: &mut Formatter<'_>) -> fmt::Result
    where
        S::Event: Debug,
    {
        struct List<I>(I);
        impl<I: Iterator<Item: Debug> + Clone> Debug for List<I> {
            fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
                formatter.debug_list().entries(self.0.clone()).finish()
            }
        }

        let (history, readable) = self.held_parts();
        let mut fields = formatter.debug_struct(name);
        if S::HISTORY > 0 {
            fields.field("history", &history);
        }
        fields.field("readable", &readable).field("pending", &List(self.store.pending())).finish()
    }
}

impl<S: Clone> Clone for DoubleBuffer<S> {
    fn clone(&self) -> Self {
        Self { store: self.store.clone(), frame: self.frame }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.store.clone_from(&source.store);
        self.frame = source.frame;
    }
}

impl<S: Store<Event: PartialEq>> PartialEq for DoubleBuffer<S> {
    fn eq(&self, other: &Self) -> bool {
        self.held_parts() == other.held_parts() && self.store.pending().eq(other.store.pending())
    }
}

impl<S: Store<Event: Hash>> Hash for DoubleBuffer<S> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.held_parts(), self.store.pending_len()).hash(state);
        self.store.pending().for_each(|event| event.hash(state));
    }
}
