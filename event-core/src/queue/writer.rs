//! The one path that every send takes.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::origin::Origin;
#[cfg(feature = "alloc")]
use super::origin::{Stamped, unstamp};

/// The write half of a queue, borrowed apart from the read half, or whatever stands in for it.
#[doc(hidden)]
pub trait Writer<E>: Sized {
    fn push(&mut self, event: E, origin: Origin);

    #[inline]
    fn try_push(&mut self, event: E, origin: Origin) -> Result<(), E> {
        self.push(event, origin);
        Ok(())
    }

    #[inline]
    fn push_all(&mut self, events: impl IntoIterator<Item = E>, origin: Origin) {
        events.into_iter().for_each(|event| self.push(event, origin));
    }

    /// Sends events that waited in a buffer, each from its own origin.
    #[cfg(feature = "alloc")]
    #[inline]
    fn push_stamped(&mut self, events: impl Iterator<Item = Stamped<E>>) {
        events.map(unstamp).for_each(|(event, origin)| self.push(event, origin));
    }

    /// Moves a buffer's events in, and leaves it empty.
    #[cfg(feature = "alloc")]
    #[inline]
    fn append(&mut self, events: &mut Vec<Stamped<E>>) {
        self.push_stamped(events.drain(..));
    }

    /// Moves in events that were a finished frame once, and so never merge with each other.
    #[cfg(feature = "alloc")]
    #[inline]
    fn append_frame(&mut self, events: &mut Vec<E>, origin: Origin) {
        self.push_all(events.drain(..), origin);
    }
}

/// The writer of a store, which tells the trace what became of a send.
#[cfg_attr(not(feature = "trace"), allow(dead_code))]
pub trait StoreWriter<E>: Writer<E> {
    fn pending_len(&self) -> usize;

    /// As for the store.
    fn evicted(&self) -> u64 {
        0
    }
}

/// Lets an outbox lend out a writer that it keeps.
pub struct Reborrowed<'a, W>(pub &'a mut W);

impl<E, W: Writer<E>> Writer<E> for Reborrowed<'_, W> {
    #[inline(always)]
    fn push(&mut self, event: E, origin: Origin) {
        self.0.push(event, origin);
    }

    #[inline]
    fn try_push(&mut self, event: E, origin: Origin) -> Result<(), E> {
        self.0.try_push(event, origin)
    }

    #[inline]
    fn push_all(&mut self, events: impl IntoIterator<Item = E>, origin: Origin) {
        self.0.push_all(events, origin);
    }
}

#[cfg(feature = "alloc")]
impl<E> Writer<E> for &mut Vec<E> {
    #[inline(always)]
    fn push(&mut self, event: E, _: Origin) {
        Vec::push(self, event);
    }

    #[inline]
    fn push_all(&mut self, events: impl IntoIterator<Item = E>, _: Origin) {
        self.extend(events);
    }

    #[cfg(not(feature = "trace"))]
    #[inline]
    fn push_stamped(&mut self, events: impl Iterator<Item = E>) {
        self.extend(events);
    }

    #[cfg(not(feature = "trace"))]
    #[inline]
    fn append(&mut self, events: &mut Vec<E>) {
        self.append_frame(events, Origin::caller());
    }

    #[inline]
    fn append_frame(&mut self, events: &mut Vec<E>, _: Origin) {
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

#[cfg(feature = "alloc")]
impl<E> StoreWriter<E> for &mut Vec<E> {
    #[inline]
    fn pending_len(&self) -> usize {
        self.len()
    }
}

#[cfg(feature = "trace")]
impl<E> Writer<E> for &mut Vec<Stamped<E>> {
    #[inline]
    fn push(&mut self, event: E, origin: Origin) {
        Vec::push(self, super::origin::stamp(event, origin));
    }
}
