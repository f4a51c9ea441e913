//! The trait `Writer`, which every send goes through, and its impls for plain `Vec`s.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::origin::Origin;
#[cfg(feature = "alloc")]
use super::origin::{Stamped, unstamp};

/// A destination for sent events: the write half of a queue, or a stand-in such as a deferred buffer or a
/// user's sink. Each `origin` is the line of code that sent the event, for the feature `trace`.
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

    /// Sends events that waited in a buffer, each with the line of code that sent it to the buffer.
    #[cfg(feature = "alloc")]
    #[inline]
    fn push_stamped(&mut self, events: impl Iterator<Item = Stamped<E>>) {
        events.map(unstamp).for_each(|(event, origin)| self.push(event, origin));
    }

    /// Sends all the events of a buffer, and leaves the buffer empty.
    #[cfg(feature = "alloc")]
    #[inline]
    fn append(&mut self, events: &mut Vec<Stamped<E>>) {
        self.push_stamped(events.drain(..));
    }

    /// Sends events that already made up a whole frame elsewhere, such as in a packet or a recording, and
    /// leaves `events` empty. A coalescing queue does not merge these events with each other.
    #[cfg(feature = "alloc")]
    #[inline]
    fn append_frame(&mut self, events: &mut Vec<E>, origin: Origin) {
        self.push_all(events.drain(..), origin);
    }
}

/// The write half of a queue's store. The feature `trace` uses the counts that these methods return to work
/// out whether sent events were added to the queue, merged into earlier ones or dropped.
#[cfg_attr(not(feature = "trace"), allow(dead_code))]
pub trait StoreWriter<E>: Writer<E> {
    fn pending_len(&self) -> usize;

    /// Returns how many pending events were dropped to make room for newer ones, like `Store::evicted`.
    fn evicted(&self) -> u64 {
        0
    }
}

/// A mutable reference to a writer, which is itself a writer. An outbox owns its writers, and returns
/// this type where a writer is needed by value.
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
        // Exchanging the two `Vec`s avoids copying the events. It is done only if their capacities are
        // equal, so that neither side loses capacity and has to allocate again. To make that possible, a
        // queue that must grow anyway grows to exactly the capacity of `events`, unless more than half of
        // that capacity is unused, as after a burst.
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
