//! `Deferred`, which collects any of a registry's events to be sent later.

use alloc::vec::Vec;
use core::fmt::{self, Debug, Formatter};

use super::system_buffer::SystemBuffer;
use crate::access::{SendEvents, Sends};
use crate::queue::{Origin, Queue, Stamped, Writer, stamp};
use crate::registry::routing::event_of::{slot_mut, writer};
use crate::registry::routing::slots::{Family, Fresh};
use crate::registry::routing::walk::VisitAll;
use crate::registry::{EventOf, Registry};

/// An owned, reusable buffer that takes every event of the registry `R`.
///
/// Give each system its own buffer, and the systems can run in parallel on a shared `&events`. The order of
/// the events then depends only on the order of the [`apply`](Self::apply) calls, and not on the threads. A
/// buffer stores every event that is sent to it: events are merged, or dropped by a full ring, only in
/// `apply`.
///
/// ```
/// use event_core::prelude::*;
///
/// #[derive(Event, Debug, PartialEq)]
/// struct Step(u32);
/// events!(<Step>);
///
/// let mut events = Events::new();
/// let (mut left, mut right) = (events.deferred(), events.deferred());
/// std::thread::scope(|scope| {
///     scope.spawn(|| right.send(Step(2)));
///     scope.spawn(|| left.send(Step(1)));
/// });
/// left.apply(&mut events);
/// right.apply(&mut events);
/// events.swap_buffers();
/// assert_eq!(events.read::<Step>(), [Step(1), Step(2)]);
/// ```
pub struct Deferred<R: Registry> {
    buffers: R::__Slots<Buffers>,
}

/// Makes a registry's slots (one value for each type of event) hold a `Vec` of buffered events each.
struct Buffers;

impl Family for Buffers {
    type Of<Q: Queue + 'static> = Vec<Stamped<Q::Event>>;
}

impl Fresh for Buffers {
    fn fresh<Q: Queue + 'static>() -> Self::Of<Q> {
        Vec::new()
    }
}

impl<R: Registry> Deferred<R> {
    /// Creates an empty buffer, without allocating.
    #[must_use]
    pub fn new() -> Self {
        Self { buffers: R::__fresh::<Buffers>() }
    }

    /// Buffers an event until [`apply`](Self::apply) sends it.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn send<E: EventOf<R>>(&mut self, event: E) {
        self.buffer::<E>().push(stamp(event, Origin::caller()));
    }

    /// Buffers the events, in order, until [`apply`](Self::apply) sends them.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn send_batch<E: EventOf<R>>(&mut self, events: impl IntoIterator<Item = E>) {
        self.buffer::<E>().push_all(events, Origin::caller());
    }

    /// Sends the buffered events to the registry, and leaves this buffer empty. Capacity is kept.
    pub fn apply(&mut self, events: &mut R) {
        R::__visit_all(Apply { deferred: self, events });
    }

    /// Drops the buffered events. Capacity is kept.
    pub fn clear(&mut self) {
        R::__visit_all(ClearDeferred(self));
    }

    /// Frees the capacity that a burst of events left behind.
    pub fn shrink_to_fit(&mut self) {
        R::__visit_all(ShrinkDeferred(self));
    }

    #[inline]
    pub(crate) fn buffer<E: EventOf<R>>(&mut self) -> &mut Vec<Stamped<E>> {
        slot_mut::<R, E, Buffers>(&mut self.buffers)
    }
}

struct Apply<'a, R: Registry> {
    deferred: &'a mut Deferred<R>,
    events: &'a mut R,
}

impl<R: Registry> VisitAll<R> for Apply<'_, R> {
    #[inline]
    fn visit<E: EventOf<R>>(&mut self) {
        let buffer = self.deferred.buffer::<E>();
        if !buffer.is_empty() {
            writer::<R, E>(self.events).append(buffer);
        }
    }
}

struct ClearDeferred<'a, R: Registry>(&'a mut Deferred<R>);

impl<R: Registry> VisitAll<R> for ClearDeferred<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        self.0.buffer::<E>().clear();
    }
}

struct ShrinkDeferred<'a, R: Registry>(&'a mut Deferred<R>);

impl<R: Registry> VisitAll<R> for ShrinkDeferred<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        self.0.buffer::<E>().shrink_to_fit();
    }
}

impl<R: Registry> SendEvents for Deferred<R> {}

impl<R: Registry, E: EventOf<R>> Sends<E> for Deferred<R> {
    #[inline]
    fn __writer(&mut self) -> impl Writer<E> {
        self.buffer::<E>()
    }
}

impl<R: Registry> SystemBuffer<R> for Deferred<R> {
    fn apply(&mut self, events: &mut R) {
        Self::apply(self, events);
    }
}

impl<R: Registry> Default for Deferred<R> {
    fn default() -> Self {
        Self::new()
    }
}

impl<R: Registry> Debug for Deferred<R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Deferred").finish_non_exhaustive()
    }
}
