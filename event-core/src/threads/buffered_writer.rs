//! `BufferedWriter`, which collects events of one type to be sent later.

use alloc::vec::Vec;

use super::system_buffer::SystemBuffer;
use crate::access::{SendEvents, Sends};
use crate::queue::{Stamped, Writer};

/// A buffer that collects events to be sent later, like a [`Deferred`](crate::Deferred) but for one type of
/// event. It can be applied to anything that implements `Sends<E>`.
///
/// ```
/// use event_core::{BufferedWriter, EventQueue};
///
/// let mut writer = BufferedWriter::new();
/// writer.send("late");
/// let mut queue = EventQueue::new();
/// writer.apply(&mut queue);
/// assert_eq!(queue.len(), 1);
/// ```
#[derive(Clone, Debug)]
pub struct BufferedWriter<E> {
    events: Vec<Stamped<E>>,
}

impl<E> BufferedWriter<E> {
    /// Creates an empty buffer, without allocating.
    #[must_use]
    pub const fn new() -> Self {
        Self { events: Vec::new() }
    }

    /// Buffers an event until [`apply`](Self::apply) sends it.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn send(&mut self, event: E) {
        SendEvents::send(self, event);
    }

    /// Buffers the events, in order, until [`apply`](Self::apply) sends them.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn send_batch(&mut self, events: impl IntoIterator<Item = E>) {
        SendEvents::send_batch(self, events);
    }

    /// Sends the buffered events to `target`, and leaves this buffer empty. Capacity is kept.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn apply(&mut self, target: &mut impl Sends<E>) {
        target.__writer().append(&mut self.events);
    }

    /// Drops the buffered events. Capacity is kept.
    pub fn clear(&mut self) {
        self.events.clear();
    }

    /// Frees the capacity that a burst of events left behind.
    pub fn shrink_to_fit(&mut self) {
        self.events.shrink_to_fit();
    }
}

impl<E> SendEvents for BufferedWriter<E> {}

impl<E> Sends<E> for BufferedWriter<E> {
    #[inline]
    fn __writer(&mut self) -> impl Writer<E> {
        &mut self.events
    }
}

impl<E, Target: Sends<E>> SystemBuffer<Target> for BufferedWriter<E> {
    #[cfg_attr(feature = "trace", track_caller)]
    fn apply(&mut self, target: &mut Target) {
        Self::apply(self, target);
    }
}

impl<E> Default for BufferedWriter<E> {
    fn default() -> Self {
        Self::new()
    }
}
