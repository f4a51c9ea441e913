//! The frame logic that every kind of queue shares.

use core::fmt::{self, Debug, Formatter};
use core::hash::{Hash, Hasher};

use super::Store;

/// A [`Store`] with the counters that give each event a position, for readers to follow.
pub struct DoubleBuffer<S> {
    pub(super) store: S,
    /// How many events became readable in this frame, drained ones included.
    pub(super) frame_len: usize,
    /// How many events ever became readable, which is the position after the newest.
    pub(super) total: u64,
}

/// The read half of a queue.
pub struct View<'a, E> {
    pub(crate) held: &'a [E],
    /// Where the events that `read` returns begin in `held`.
    pub(crate) start: usize,
    /// The position after the last of `held`.
    pub(crate) end: u64,
}

impl<'a, E> View<'a, E> {
    #[inline(always)]
    fn new<S: Store>(held: &'a [E], frame_len: usize, end: u64) -> Self {
        let start = if S::HISTORY == 0 { 0 } else { held.len().saturating_sub(frame_len) };
        Self { held, start, end }
    }

    #[inline(always)]
    pub(crate) fn readable(self) -> &'a [E] {
        &self.held[self.start..]
    }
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

impl<E> Clone for View<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for View<'_, E> {}

impl<S: Store> DoubleBuffer<S> {
    pub(crate) const EMPTY: Self = Self { store: S::EMPTY, frame_len: 0, total: 0 };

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
        View::new::<S>(self.store.held(), self.frame_len, self.total)
    }

    #[inline(always)]
    pub(crate) fn split(&mut self) -> (View<'_, S::Event>, S::Writer<'_>) {
        let (held, writer) = self.store.split();
        (View::new::<S>(held, self.frame_len, self.total), writer)
    }

    #[inline]
    pub(crate) fn swap(&mut self) {
        let sent = self.store.pending_len();
        // Most queues are idle in most frames. One test skips them.
        if sent | self.frame_len != 0 {
            self.store.publish();
            self.frame_len = 0;
            self.count_readable(sent);
            self.store.retire(sent);
        }
    }

    /// Adds `count` pending events, from index `start`, to the current frame.
    pub(crate) fn promote(&mut self, start: usize, count: usize) {
        self.store.promote(start, count);
        self.count_readable(count);
    }

    #[inline(always)]
    fn count_readable(&mut self, count: usize) {
        // Only zero-sized events could count this far, and wrapping is cheaper than saturating.
        self.frame_len = self.frame_len.wrapping_add(count);
        self.total = self.total.wrapping_add(count as u64);
    }

    /// How many more pending events fit before one is dropped.
    #[cfg(feature = "std")]
    pub(crate) fn room(&self) -> usize {
        S::CAPACITY.map_or(usize::MAX, |capacity| capacity - self.store.pending_len())
    }

    #[cfg(feature = "record")]
    pub(crate) fn state(&self) -> QueueState {
        let frame = self.total.wrapping_sub(self.frame_len as u64)..self.total;
        QueueState { frame, room: self.room() }
    }

    pub(crate) fn frame_len(&self) -> usize {
        self.frame_len
    }

    pub(crate) fn clear(&mut self) {
        self.frame_len = 0;
        self.store.clear();
    }

    /// How many of this frame's events were taken by value.
    #[cfg(feature = "serde")]
    pub(crate) fn drained(&self) -> usize {
        self.frame_len.saturating_sub(self.store.held().len())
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
        Self { store: self.store.clone(), frame_len: self.frame_len, total: self.total }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.store.clone_from(&source.store);
        (self.frame_len, self.total) = (source.frame_len, source.total);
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
