//! Lets users inspect every queue of a registry, without listing the event types.

use core::fmt::{self, Debug, Formatter};

use super::operations::Registry;
use super::routing::event_of::{EventOf, buffer};
use super::routing::walk::{Visit, Walk};
use super::stats::{QueueStats, stats_of};
use crate::queue::Store;

/// A visitor that inspects the queue of the event `E`. Implement it for every `E` with the bounds that
/// you need, and pass it to [`VisitQueues::visit_queues`].
///
/// # Example: an inspector
///
/// ```
/// use event_core::{QueueView, QueueVisitor, VisitQueues, prelude::*};
///
/// #[derive(Event, Debug)]
/// struct Damage(u32);
/// events!(<Damage>);
///
/// struct Inspector(Vec<String>);
///
/// impl<E: std::fmt::Debug> QueueVisitor<E> for Inspector {
///     fn visit(&mut self, queue: QueueView<'_, E>) {
///         self.0.push(format!("{}: {:?}", queue.stats().name, queue.readable()));
///     }
/// }
///
/// let (mut events, mut inspector) = (Events::new(), Inspector(Vec::new()));
/// events.send(Damage(5));
/// events.swap_buffers();
/// events.visit_queues(&mut inspector);
/// assert_eq!(inspector.0, ["Damage: [Damage(5)]"]);
/// ```
pub trait QueueVisitor<E> {
    /// Inspects the queue of `E`. `visit_queues` calls this once for each queue.
    fn visit(&mut self, queue: QueueView<'_, E>);
}

/// A registry that the visitor `V` can inspect. It is implemented automatically if `V` is a
/// [`QueueVisitor`] for every event of the registry.
pub trait VisitQueues<V>: Registry {
    /// Calls `visitor` for each queue in the order of the registry's fields, including the queues of
    /// private and transient events.
    fn visit_queues(&self, visitor: &mut V);
}

/// One queue, as a [`QueueVisitor`] sees it. The feature `trace` does not count looking at these events
/// as a read.
pub struct QueueView<'a, E> {
    stats: QueueStats,
    readable: &'a [E],
    pending: [&'a [E]; 2],
    #[cfg(feature = "trace")]
    trace: &'a crate::queue::ReadTrace,
}

impl<'a, E> QueueView<'a, E> {
    /// The event's name, and the queue's counts.
    #[must_use]
    pub fn stats(&self) -> QueueStats {
        self.stats
    }

    /// This frame's events, oldest first.
    #[must_use]
    pub fn readable(&self) -> &'a [E] {
        self.readable
    }

    /// The events sent since the last swap, oldest first.
    pub fn pending(&self) -> impl Iterator<Item = &'a E> + Clone + use<'a, E> {
        self.pending.into_iter().flatten()
    }

    /// The line that sent each readable event, as [`Trace::senders`](crate::Trace::senders) gives it.
    #[cfg(feature = "trace")]
    pub fn senders(
        &self,
    ) -> impl ExactSizeIterator<Item = Option<&'static core::panic::Location<'static>>> + use<'a, E>
    {
        self.trace.newest_senders(self.readable.len())
    }
}

impl<E: Debug> Debug for QueueView<'_, E> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("QueueView"))
            .field("stats", &self.stats)
            .field("readable", &self.readable)
            .finish_non_exhaustive()
    }
}

impl<V, R: Registry + for<'a> Walk<Showing<'a, R, V>>> VisitQueues<V> for R {
    fn visit_queues(&self, visitor: &mut V) {
        R::walk(&mut Showing { events: self, visitor });
    }
}

/// Adapts a user's [`QueueVisitor`] to the internal walk over a registry's events.
pub struct Showing<'a, R, V> {
    events: &'a R,
    visitor: &'a mut V,
}

impl<R: Registry, E: EventOf<R>, V: QueueVisitor<E>> Visit<R, E> for Showing<'_, R, V> {
    fn visit(&mut self) {
        let buffer = buffer::<R, E>(self.events);
        self.visitor.visit(QueueView {
            stats: stats_of::<R, E>(self.events),
            readable: buffer.view().readable(),
            pending: buffer.store.pending_runs(),
            #[cfg(feature = "trace")]
            trace: &buffer.frame.trace,
        });
    }
}
