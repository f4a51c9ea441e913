//! The read half of a queue.

use super::frame::Frame;
use super::origin::Origin;
use super::positions::Positions;
use super::store::Store;
use super::trace::ReadNotes;

/// The read half as an inbox keeps it.
pub struct ReadHalf<'a, S: Store<Held: 'a>> {
    pub(super) held: &'a S::Held,
    pub(super) frame: &'a Frame<S::Listed>,
}

/// The read half, whatever the kind of queue.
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

    /// Keeps the first `count` held events out of `readable`.
    #[inline]
    pub(crate) fn hiding(self, count: usize) -> Self {
        Self { start: if count > self.start { count } else { self.start }, ..self }
    }

    /// The readable events, for the user.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub(crate) fn read(self) -> &'a [E] {
        self.notes.note(self.start..self.held.len(), Origin::caller());
        self.readable()
    }

    /// The readable events, for a look by the library, which the trace does not count.
    #[inline]
    pub(crate) fn readable(self) -> &'a [E] {
        // In a debug build, slicing costs several calls.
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
