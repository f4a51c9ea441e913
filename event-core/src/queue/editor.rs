//! Changes to the readable events.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::ops::DerefMut;

use super::frame::Frame;
use super::store::Store;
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
pub struct Editor<'a, S: Store> {
    pub(super) held: &'a mut S::Held,
    pub(super) frame: &'a mut Frame,
}

impl<'a, S: Store> Editor<'a, S> {
    #[inline(always)]
    pub(crate) fn into_front(self) -> Front<'a, S> {
        Front { held: self.held, frame: self.frame }
    }

    #[inline(always)]
    pub(crate) fn front(&self) -> Front<'_, S> {
        Front { held: self.held, frame: self.frame }
    }

    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> Editor<'_, S> {
        Editor { held: self.held, frame: self.frame }
    }
}

impl<'a, S: Store<Held: Removable<S::Event>>> Editor<'a, S> {
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub(crate) fn read_mut(self, start: usize) -> &'a mut [S::Event] {
        self.front().view().hiding(start).read();
        let events = &mut self.held[start..];
        if !events.is_empty() {
            self.frame.mark_edited();
        }
        events
    }

    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub(crate) fn retain(self, start: usize, mut keep: impl FnMut(&mut S::Event) -> bool) {
        self.front().view().hiding(start).read();
        if start < self.held.len() {
            self.frame.mark_edited();
            let removal = Removal { len_before: self.held.len(), editor: self };
            let mut sieve = removal.editor.frame.trace.sieve(start);
            removal.editor.held.retain_from(start, |event| sieve.next(keep(event)));
        }
    }

    /// Takes events by value as an edit, which a recording accepts.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub(crate) fn consume(
        self,
        start: usize,
    ) -> impl ExactSizeIterator<Item = S::Event> + DoubleEndedIterator {
        if start < self.held.len() {
            self.frame.mark_edited();
            self.frame.mark_removal(start);
        }
        self.take_from(start)
    }

    /// Takes all events by value, which a recording refuses.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub(crate) fn drain(self) -> impl ExactSizeIterator<Item = S::Event> + DoubleEndedIterator {
        if !self.held.is_empty() {
            self.frame.mark_drained();
        }
        self.take_from(0)
    }

    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    fn take_from(
        self,
        start: usize,
    ) -> impl ExactSizeIterator<Item = S::Event> + DoubleEndedIterator {
        self.front().view().hiding(start).read();
        self.frame.trace.truncate(start);
        self.held.drain_from(start)
    }
}

/// Marks the frame if events were removed, on a panic too.
struct Removal<'a, S: Store> {
    editor: Editor<'a, S>,
    len_before: usize,
}

impl<S: Store> Drop for Removal<'_, S> {
    #[inline]
    fn drop(&mut self) {
        let len = self.editor.held.len();
        if len < self.len_before {
            self.editor.frame.mark_removal(len);
        }
    }
}
