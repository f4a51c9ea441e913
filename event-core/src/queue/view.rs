//! Read-only access to a queue's held events.

use super::frame::Frame;
use super::origin::Origin;
use super::positions::Positions;
use super::store::Store;
use super::trace::ReadNotes;

/// A shared borrow of a queue's held (history and readable) events and its counters, but not of its pending
/// events. An inbox stores one for each queue, and makes a [`View`] of it for each read.
pub struct ReadHalf<'a, S: Store<Held: 'a>> {
    pub(super) held: &'a S::Held,
    pub(super) frame: &'a Frame<S::Listed>,
}

/// A queue's held (history and readable) events, and the positions (sequence numbers) by which readers keep
/// their place, in a form that is the same for every kind of queue.
pub struct View<'a, E> {
    pub(crate) held: &'a [E],
    /// Where the events that `read` returns begin in `held`.
    pub(crate) start: usize,
    pub(crate) positions: Positions<'a>,
    pub(crate) notes: ReadNotes<'a>,
}

impl<'a, S: Store> ReadHalf<'a, S> {
    #[inline]
    pub(crate) fn view(&self) -> View<'a, S::Event> {
        View::of::<S>(self.held, self.frame)
    }
}

impl<'a, E> View<'a, E> {
    #[inline]
    pub(super) fn of<S: Store<Event = E>>(held: &'a S::Held, frame: &'a Frame<S::Listed>) -> Self {
        let held: &[E] = held;
        let start = if S::HISTORY == 0 { 0 } else { held.len().saturating_sub(frame.len()) };
        Self { held, start, positions: frame.positions(held.len()), notes: frame.trace.notes() }
    }

    /// Excludes the first `count` events of `held` from what `read` and `readable` return. `settle`, which
    /// runs the systems in several rounds, uses this to hide the events that earlier rounds have seen.
    #[inline]
    pub(crate) fn hiding(self, count: usize) -> Self {
        Self { start: if count > self.start { count } else { self.start }, ..self }
    }

    /// Returns the readable events, and records in the trace that the caller read them.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub(crate) fn read(self) -> &'a [E] {
        self.notes.note(self.start..self.held.len(), Origin::caller());
        self.readable()
    }

    /// Returns the readable events without recording a read in the trace. This is for the library's own
    /// use, such as in stats and logs.
    #[inline]
    pub(crate) fn readable(self) -> &'a [E] {
        // The common case avoids slicing, which costs several function calls in a debug build.
        if self.start == 0 { self.held } else { &self.held[self.start..] }
    }
}

impl<S: Store> Clone for ReadHalf<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Store> Copy for ReadHalf<'_, S> {}

impl<E> Clone for View<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for View<'_, E> {}
