//! The trait for a queue's storage, which is the part that differs between the kinds of queue.

use core::ops::Deref;

use super::positions::PositionList;
use super::writer::StoreWriter;

/// The buffers in which one kind of queue keeps its events.
///
/// An event's `Drop` may panic, so every method must have the store in a valid state at each point where
/// it drops an event.
pub trait Store: Sized {
    type Event;
    /// The buffer of held events: first the history (events kept from earlier frames), then the readable
    /// events.
    type Held: Deref<Target = [Self::Event]>;
    /// The list that stores the position (sequence number) of each history or readable event, once `retain`
    /// or `drain` may have left gaps in those numbers.
    type Listed: PositionList;
    /// A temporary list of events, used while a queue is deserialized. It has room for as many events as one
    /// of the store's own buffers.
    #[cfg(feature = "serde")]
    type Buffer: Default
        + Extend<Self::Event>
        + IntoIterator<Item = Self::Event>
        + Deref<Target = [Self::Event]>;
    /// The write half of the store, which adds to the pending events.
    type Writer<'a>: StoreWriter<Self::Event>
    where
        Self: 'a;

    const EMPTY: Self;
    /// How many events of earlier frames are kept.
    const HISTORY: usize = 0;
    /// How many events a frame can hold, if there is a limit.
    const CAPACITY: Option<usize> = None;

    fn held(&self) -> &Self::Held;
    /// Returns the events sent since the last swap, oldest first. They come as two consecutive slices
    /// because a ring's buffer can wrap around.
    fn pending_runs(&self) -> [&[Self::Event]; 2];
    fn pending(&self) -> impl Iterator<Item = &Self::Event> + Clone {
        let [older, newer] = self.pending_runs();
        older.iter().chain(newer)
    }
    fn pending_len(&self) -> usize;
    /// Borrows the held (history and readable) events, and at the same time a writer that adds pending
    /// events.
    fn split(&mut self) -> (&mut Self::Held, Self::Writer<'_>);

    /// The first step of a swap: makes all pending events readable. It runs no user code, not even an
    /// event's `Drop`. The caller must call `retire` next.
    fn publish(&mut self);
    /// The second step of a swap: drops the events of earlier frames, except for the newest `HISTORY` of
    /// them. `frame_len` is the number of events that `publish` has just made readable.
    fn retire(&mut self, frame_len: usize);
    /// Moves `count` pending events, starting at index `start`, to the end of the readable events. It
    /// runs no user code.
    fn promote(&mut self, start: usize, count: usize);
    /// Puts deserialized events into the store, which must be empty and have room for them. The first `held`
    /// of `events` become the held (history and readable) events, and the rest become pending.
    #[cfg(feature = "serde")]
    fn fill(&mut self, held: usize, events: impl Iterator<Item = Self::Event>);

    /// Removes and returns all events: first the held (history and readable) ones, then the pending ones.
    fn take_all(&mut self) -> impl Iterator<Item = Self::Event>;

    /// Drops all events. The held (history and readable) events must be dropped first: the caller has already
    /// ended their frame, so they must not remain if the `Drop` of a pending event panics.
    fn clear(&mut self);
    fn shrink_to_fit(&mut self) {}
    /// Returns the capacity of the buffers in bytes, not counting memory that the events themselves own.
    fn bytes(&self) -> usize;
    /// Returns how many events were dropped because the store was full. Only the store of a `RingQueue` can
    /// be full.
    fn dropped(&self) -> u64 {
        0
    }
    fn set_dropped(&mut self, _count: u64) {}
    /// Returns how many pending events were dropped to make room for newer ones, which only a
    /// `DropOldest` ring does. Each such eviction lowers the index of every remaining pending event by
    /// one.
    fn evicted(&self) -> u64 {
        0
    }

    /// Seals the events that are pending now: a coalescing queue, which merges events with equal keys, will
    /// merge no later send into them. `settle` uses this to keep the events of each of its rounds separate.
    fn seal_pending(&mut self) {}
    /// Undoes `seal_pending`, so that a coalescing queue again merges later sends into the events that were
    /// sealed. It runs no user code.
    fn unseal_pending(&mut self) {}
    /// In a coalescing queue, merges each pending event from index `start` on into an earlier pending event
    /// with the same key, as its send would have done but for `seal_pending`. If there is anything to merge,
    /// it calls `each` for those events in order, with `true` if the event stayed separate and `false` if it
    /// was merged into an earlier one.
    fn merge_pending(&mut self, _start: usize, _each: impl FnMut(bool) -> bool) {}
}
