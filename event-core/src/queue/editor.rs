//! Changes to the readable events.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::ops::DerefMut;

use super::half::Lending;
use super::sieve::Sieve;
use super::store::{FrameOf, Store, UniqueHalf};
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
    fn open(self, start: usize) -> (&'a mut S::Held, &'a mut FrameOf<S>) {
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
            frame.list_positions(held.len(), held.len());
            let mut positions = Sieve::new(&mut frame.listed, start);
            let mut senders = frame.trace.sieve(start);
            held.retain_from(start, |event| senders.next(positions.next(keep(event))));
        }
    }

    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub(crate) fn drain(
        self,
        start: usize,
    ) -> impl ExactSizeIterator<Item = S::Event> + DoubleEndedIterator {
        let (held, frame) = self.open(start);
        if start < held.len() {
            frame.mark_drained();
            frame.list_positions(start, held.len());
        }
        frame.trace.truncate(start);
        held.drain_from(start)
    }
}
