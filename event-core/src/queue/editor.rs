//! Changes or removes a queue's readable events: the implementation of `read_mut`, `retain` and `drain`.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::ops::DerefMut;

use super::frame::{DRAINED, EDITED, Frame};
use super::origin::Origin;
use super::sieve::Sieve;
use super::store::Store;
use super::view::ReadHalf;

/// A buffer of readable events that can be changed or removed. Each method leaves the events before index
/// `start` alone.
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

/// A mutable borrow of a queue's held (history and readable) events and its counters, but not of its pending
/// events.
///
/// Each edit affects only the events from index `start` on. `start` is 0 except in `settle_mut`, where it
/// skips the events of earlier rounds.
pub struct Editor<'a, S: Store<Held: 'a>> {
    pub(super) held: &'a mut S::Held,
    pub(super) frame: &'a mut Frame<S::Listed>,
}

impl<'a, S: Store> Editor<'a, S> {
    #[inline(always)]
    pub(crate) fn into_read_half(self) -> ReadHalf<'a, S> {
        ReadHalf { held: self.held, frame: self.frame }
    }

    #[inline]
    pub(crate) fn read_half(&self) -> ReadHalf<'_, S> {
        ReadHalf { held: self.held, frame: self.frame }
    }

    #[inline]
    pub(crate) fn reborrow(&mut self) -> Editor<'_, S> {
        Editor { held: self.held, frame: self.frame }
    }

    /// Records in the trace that the caller read the events from index `start` on, and returns the queue's
    /// buffer of readable events and its counters, for editing.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    fn open(self, start: usize) -> (&'a mut S::Held, &'a mut Frame<S::Listed>) {
        self.read_half().view().hiding(start).read();
        (self.held, self.frame)
    }
}

impl<'a, S: Store<Held: Removable<S::Event>>> Editor<'a, S> {
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn read_mut(self, start: usize) -> &'a mut [S::Event] {
        let (held, frame) = self.open(start);
        let events = &mut held[start..];
        frame.mark_if(!events.is_empty(), EDITED);
        events
    }

    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn retain(self, start: usize, mut keep: impl FnMut(&mut S::Event) -> bool) {
        let (held, frame) = self.open(start);
        if start < held.len() {
            frame.mark(EDITED);
            frame.list_positions(held.len(), held.len());
            let mut positions = Sieve::new(&mut frame.listed, start);
            let mut trace = frame.trace.sieve(start, Origin::caller());
            held.retain_from(start, |event| trace(positions.next(keep(event))));
        }
    }

    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn drain(
        self,
        start: usize,
    ) -> impl ExactSizeIterator<Item = S::Event> + DoubleEndedIterator {
        let (held, frame) = self.open(start);
        if start < held.len() {
            frame.mark(DRAINED);
            frame.list_positions(start, held.len());
        }
        frame.trace.truncate(start);
        held.drain_from(start)
    }
}
