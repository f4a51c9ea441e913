//! The public view of what the feature `trace` has recorded in a registry's queues.

use core::fmt::{self, Debug, Formatter};
use core::panic::Location;

use super::flow::Flow;
use super::operations::Registry;
use super::routing::event_of::{EventOf, buffer};

/// Shows who sent a registry's events, which of them nobody read, who consumed them, and how they flow
/// between source files. With the feature `trace` on, every registry records this without any setup.
///
/// The trace is part of the registry: a clone or a `restore` carries it along, and `reset` starts it
/// over. Equality, hashing, serde and checksums ignore it.
///
/// ```
/// use event_core::{Trace, prelude::*};
///
/// #[derive(Event)]
/// struct Damage(u32);
/// events!(<Damage>);
///
/// let mut events = Events::new();
/// events.send(Damage(5));
/// events.swap_buffers();
/// for sender in Trace::of(&events).senders::<Damage>().flatten() {
///     println!("sent at {sender}");
/// }
///
/// events.swap_buffers();
/// let unread = Trace::of(&events).unread().next().unwrap();
/// assert_eq!((unread.name, unread.count), ("Damage", 1));
/// ```
pub struct Trace<'a, R> {
    events: &'a R,
}

/// How many events of one type left their queue without being read, from [`Trace::unread`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct UnreadCount {
    /// The event's name.
    pub name: &'static str,
    /// How many events were never read, since the registry was created or last reset.
    pub count: u64,
}

/// How many events of one type one call site of `retain` has removed, from [`Trace::consumed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ConsumedCount {
    /// The event's name.
    pub name: &'static str,
    /// How many events the call has removed, since the registry was created or last reset.
    pub count: u64,
    /// The source location of the call of `retain`.
    pub line: &'static Location<'static>,
}

impl<'a, R: Registry> Trace<'a, R> {
    /// Returns the trace of a registry. Looking at the trace does not count as reading any event.
    pub fn of(events: &'a R) -> Self {
        Self { events }
    }

    /// Returns the line that sent each event of `read::<E>()`, in the same order.
    ///
    /// The sender of an event from a timer is the line that set the timer. The sender of an event from a
    /// packet or a replay is the line that decoded or fed it. Events that were coalesced have the sender
    /// of the first. A deserialized event has no sender. If an edit reorders the events, the senders are
    /// not reordered with them.
    pub fn senders<E: EventOf<R>>(
        &self,
    ) -> impl ExactSizeIterator<Item = Option<&'static Location<'static>>> + use<'a, R, E> {
        let buffer = buffer::<R, E>(self.events);
        buffer.frame.trace.newest_senders(buffer.view().readable().len())
    }

    /// Returns a count for each event type that has lost events before anybody read them: at a swap,
    /// through `clear`, or because a full ring dropped them. The types come in the order of the
    /// registry's fields.
    ///
    /// An event counts as read once `read`, `drain`, an edit or `Workers` has handed it out, or an
    /// `EventReader` has yielded it. Stats, logs, visitors, packets, checksums and recordings do not
    /// count as reads.
    pub fn unread(&self) -> impl Iterator<Item = UnreadCount> + use<R> {
        let types = Flow::of(self.events).0.into_iter().filter(|event| event.unread > 0);
        types.map(|event| UnreadCount { name: event.name, count: event.unread })
    }

    /// Returns a count for each call site of `retain` that has removed events, in the order of the registry's
    /// fields, and then by file and line. A `drain` hands its events to the caller, so it counts as a read
    /// and is not listed.
    pub fn consumed(&self) -> impl Iterator<Item = ConsumedCount> + use<R> {
        Flow::of(self.events).0.into_iter().flat_map(|event| {
            let name = event.name;
            event.consumers.into_iter().map(move |(line, count)| ConsumedCount {
                name,
                count,
                line,
            })
        })
    }

    /// Returns a [Mermaid](https://mermaid.js.org) flowchart of which source files sent, read and
    /// consumed which events, and how many. It marks the events that were never sent or never read.
    ///
    /// Events come in the order of the registry's fields, and files by name.
    #[must_use]
    pub fn to_mermaid(&self) -> String {
        Flow::of(self.events).to_string()
    }
}

impl<R: Registry> Debug for Trace<'_, R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Trace"))
            .field("unread", &Vec::from_iter(self.unread()))
            .field("consumed", &Vec::from_iter(self.consumed()))
            .finish_non_exhaustive()
    }
}
