//! What differs between the kinds of queue.

use core::ops::Deref;

use super::positions::PositionList;
use super::writer::StoreWriter;

/// Where one kind of queue keeps its events. An event's `Drop` may panic in any method, so each
/// leaves the store valid at every point where it drops one.
pub trait Store: Sized {
    type Event;
    /// The history and then the readable events.
    type Held: Deref<Target = [Self::Event]>;
    type Listed: PositionList;
    /// Holds as many events as one of its buffers, while a snapshot is read.
    #[cfg(feature = "serde")]
    type Buffer: Default
        + Extend<Self::Event>
        + IntoIterator<Item = Self::Event>
        + Deref<Target = [Self::Event]>;
    type Writer<'a>: StoreWriter<Self::Event>
    where
        Self: 'a;

    const EMPTY: Self;
    /// How many events of earlier frames are kept.
    const HISTORY: usize = 0;
    /// How many events a frame can hold, if there is a limit.
    const CAPACITY: Option<usize> = None;

    fn held(&self) -> &Self::Held;
    /// The events sent since the last swap, oldest first, in two runs.
    fn pending_runs(&self) -> [&[Self::Event]; 2];
    fn pending(&self) -> impl Iterator<Item = &Self::Event> + Clone {
        let [older, newer] = self.pending_runs();
        older.iter().chain(newer)
    }
    fn pending_len(&self) -> usize;
    fn split(&mut self) -> (&mut Self::Held, Self::Writer<'_>);

    /// Makes all pending events readable, and runs no user code. `retire` must follow.
    fn publish(&mut self);
    /// Drops the events of earlier frames, beyond `HISTORY`.
    fn retire(&mut self, frame_len: usize);
    /// Makes `count` pending events readable, from index `start`, and runs no user code.
    fn promote(&mut self, start: usize, count: usize);
    /// For an empty store with room for the events. Those after the first `held` are pending.
    #[cfg(feature = "serde")]
    fn fill(&mut self, held: usize, events: impl Iterator<Item = Self::Event>);

    /// Takes the held and then the pending events.
    fn take_all(&mut self) -> impl Iterator<Item = Self::Event>;

    /// Drops the held events first, since their frame has ended by then.
    fn clear(&mut self);
    fn shrink_to_fit(&mut self) {}
    /// The size of the buffers, without what the events themselves own.
    fn bytes(&self) -> usize;
    fn dropped(&self) -> u64 {
        0
    }
    fn set_dropped(&mut self, _count: u64) {}
    /// How many of the dropped events were pending once. Each moved the later ones up by one.
    fn evicted(&self) -> u64 {
        0
    }

    /// Keeps later sends from merging into the events that are pending now.
    fn seal_pending(&mut self) {}
    /// Undoes `seal_pending`, and runs no user code.
    fn unseal_pending(&mut self) {}
    /// Merges the pending events from index `start` as if nothing had been sealed, and tells
    /// `each` whether the next of them kept its place.
    fn merge_pending(&mut self, _start: usize, _each: impl FnMut(bool) -> bool) {}
}
