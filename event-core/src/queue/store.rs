//! What differs between the kinds of queue.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

/// The write half of a queue, borrowed apart from the read half.
#[doc(hidden)]
pub trait Writer<E>: Sized {
    fn push(&mut self, event: E);

    #[inline]
    fn try_push(&mut self, event: E) -> Result<(), E> {
        self.push(event);
        Ok(())
    }

    #[inline]
    fn push_all(&mut self, events: impl IntoIterator<Item = E>) {
        events.into_iter().for_each(|event| self.push(event));
    }

    /// Moves a buffer's events in, and leaves it empty.
    #[cfg(feature = "alloc")]
    #[inline]
    fn append(&mut self, events: &mut Vec<E>) {
        self.push_all(events.drain(..));
    }

    /// Like `append`, for events that were a finished frame once, and so never merge with each other.
    #[cfg(feature = "alloc")]
    #[inline]
    fn append_frame(&mut self, events: &mut Vec<E>) {
        self.append(events);
    }
}

/// Lets an outbox lend out a writer that it keeps.
pub struct Lent<'a, W>(pub &'a mut W);

impl<E, W: Writer<E>> Writer<E> for Lent<'_, W> {
    #[inline(always)]
    fn push(&mut self, event: E) {
        self.0.push(event);
    }

    #[inline]
    fn try_push(&mut self, event: E) -> Result<(), E> {
        self.0.try_push(event)
    }

    #[inline]
    fn push_all(&mut self, events: impl IntoIterator<Item = E>) {
        self.0.push_all(events);
    }
}

#[cfg(feature = "alloc")]
impl<E> Writer<E> for &mut Vec<E> {
    #[inline(always)]
    fn push(&mut self, event: E) {
        Vec::push(self, event);
    }

    #[inline]
    fn push_all(&mut self, events: impl IntoIterator<Item = E>) {
        self.extend(events);
    }

    #[inline]
    fn append(&mut self, events: &mut Vec<E>) {
        // Between equal capacities a swap changes no one's allocations, and it saves the copy. So
        // grow to the buffer's capacity, unless that is left over from a burst.
        let is_well_used = events.len() >= events.capacity() / 2;
        if self.is_empty() && self.capacity() < events.len() && is_well_used {
            self.reserve_exact(events.capacity());
        }
        if self.is_empty() && self.capacity() == events.capacity() {
            core::mem::swap(*self, events);
        } else {
            Vec::append(self, events);
        }
    }
}

/// Where one kind of queue keeps its events. An event's `Drop` may panic in any method, so each
/// leaves the store valid at every point where it drops one.
pub trait Store: Sized {
    type Event;
    type Writer<'a>: Writer<Self::Event>
    where
        Self: 'a;

    const EMPTY: Self;
    /// How many events of earlier frames are kept.
    const HISTORY: usize = 0;
    /// How many events a frame can hold, if there is a limit.
    const CAPACITY: Option<usize> = None;

    /// The history and then the readable events.
    fn held(&self) -> &[Self::Event];
    /// The events sent since the last swap, oldest first.
    fn pending(&self) -> impl Iterator<Item = &Self::Event> + Clone;
    fn pending_len(&self) -> usize;
    fn split(&mut self) -> (&[Self::Event], Self::Writer<'_>);
    fn writer(&mut self) -> Self::Writer<'_>;

    /// Makes all pending events readable, and runs no user code. `retire` must follow.
    fn publish(&mut self);
    /// Drops the events of earlier frames, beyond `HISTORY`.
    fn retire(&mut self, frame_len: usize);
    /// Makes `count` pending events readable, from index `start`, and runs no user code.
    fn promote(&mut self, start: usize, count: usize);

    fn clear(&mut self);
    fn shrink_to_fit(&mut self) {}
    /// The size of the buffers, without what the events themselves own.
    fn bytes(&self) -> usize;
    fn dropped(&self) -> u64 {
        0
    }
    /// How many of the dropped events were pending once. Each moved the later ones up by one.
    fn evicted(&self) -> u64 {
        0
    }

    /// Keeps later sends from merging into the events that are pending now.
    fn seal_pending(&mut self) {}
    /// Undoes `seal_pending`, and runs no user code.
    fn unseal_pending(&mut self) {}
    /// Merges the pending events from index `start` as if nothing had been sealed.
    fn merge_pending(&mut self, _start: usize) {}
}
