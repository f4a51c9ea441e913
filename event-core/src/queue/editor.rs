//! Changes to the readable events.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::ops::DerefMut;

use super::frame::Frame;
use super::half::Lending;
use super::store::{Store, UniqueHalf};
use super::view::Front;

/// A buffer of readable events that a single consumer may change.
pub trait Removable<E>: DerefMut<Target = [E]> {
    fn retain_from(&mut self, start: usize, keep: impl FnMut(&mut E) -> bool);
    fn drain_from(
        &mut self,
        start: usize,
    ) -> impl ExactSizeIterator<Item = E> + DoubleEndedIterator;
}

#[cfg(feature = "alloc")]
impl<E> Removable<E> for Vec<E> {
    #[inline]
    fn retain_from(&mut self, start: usize, mut keep: impl FnMut(&mut E) -> bool) {
        if start == 0 {
            self.retain_mut(keep);
        } else {
            self.extract_if(start.., |event| !keep(event)).for_each(drop);
        }
    }

    #[inline]
    fn drain_from(
        &mut self,
        start: usize,
    ) -> impl ExactSizeIterator<Item = E> + DoubleEndedIterator {
        self.drain(start..)
    }
}

impl<E, const N: usize> Removable<E> for heapless::Vec<E, N> {
    #[inline]
    fn retain_from(&mut self, start: usize, mut keep: impl FnMut(&mut E) -> bool) {
        let mut earlier = 0..start;
        self.retain_mut(|event| earlier.next().is_some() || keep(event));
    }

    #[inline]
    fn drain_from(
        &mut self,
        start: usize,
    ) -> impl ExactSizeIterator<Item = E> + DoubleEndedIterator {
        self.drain(start..)
    }
}

/// The read half of a queue, borrowed to be changed. Each change covers the events from `start` on.
pub struct Editor<'a, S: Store<Held: 'a>>(pub(super) UniqueHalf<'a, S>);

impl<'a, S: Store> Editor<'a, S> {
    #[inline(always)]
    pub(crate) fn into_front(self) -> Front<'a, S> {
        Front(S::Lending::into_shared(self.0))
    }

    #[inline(always)]
    pub(crate) fn front(&self) -> Front<'_, S> {
        Front(S::Lending::share(&self.0))
    }

    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> Editor<'_, S> {
        Editor(S::Lending::reborrow(&mut self.0))
    }

    /// Counts the events from `start` on as read, and lends them out with their frame.
    #[inline(always)]
    #[cfg_attr(feature = "trace", track_caller)]
    fn open(self, start: usize) -> (&'a mut S::Held, &'a mut Frame) {
        self.front().view().hiding(start).read();
        S::Lending::parts_mut(self.0)
    }
}

impl<'a, S: Store<Held: Removable<S::Event>>> Editor<'a, S> {
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub(crate) fn read_mut(self, start: usize) -> &'a mut [S::Event] {
        let (held, frame) = self.open(start);
        let events = &mut held[start..];
        if !events.is_empty() {
            frame.mark_edited();
        }
        events
    }

    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub(crate) fn retain(self, start: usize, mut keep: impl FnMut(&mut S::Event) -> bool) {
        let (held, frame) = self.open(start);
        if start < held.len() {
            frame.mark_edited();
            let removal = Removal::<S> { len_before: held.len(), held, frame };
            let mut sieve = removal.frame.trace.sieve(start);
            removal.held.retain_from(start, |event| sieve.next(keep(event)));
        }
    }

    /// Takes events by value as an edit, which a recording accepts.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub(crate) fn consume(
        self,
        start: usize,
    ) -> impl ExactSizeIterator<Item = S::Event> + DoubleEndedIterator {
        let (held, frame) = self.open(start);
        if start < held.len() {
            frame.mark_edited();
            frame.mark_removal(start);
        }
        frame.trace.truncate(start);
        held.drain_from(start)
    }

    /// Takes all events by value, which a recording refuses.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub(crate) fn drain(self) -> impl ExactSizeIterator<Item = S::Event> + DoubleEndedIterator {
        let (held, frame) = self.open(0);
        if !held.is_empty() {
            frame.mark_drained();
        }
        frame.trace.truncate(0);
        held.drain_from(0)
    }
}

/// Marks the frame if events were removed, on a panic too.
struct Removal<'a, S: Store> {
    held: &'a mut S::Held,
    frame: &'a mut Frame,
    len_before: usize,
}

impl<S: Store> Drop for Removal<'_, S> {
    #[inline]
    fn drop(&mut self) {
        let len = self.held.len();
        if len < self.len_before {
            self.frame.mark_removal(len);
        }
    }
}
