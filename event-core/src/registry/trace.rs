use core::fmt::{self, Debug, Formatter};
use core::panic::Location;

use super::flow::Flow;
use super::operations::Registry;
use super::routing::event_of::{EventOf, buffer};

/// Who sent a registry's events, which of them nobody read, who consumed them, and how they flow.
/// Turning the feature `trace` on is all that it takes.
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

/// How many events of one type went away unread, from [`Trace::unread`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct UnreadCount {
    /// The event's name.
    pub name: &'static str,
    /// How many, since the registry was new.
    pub count: u64,
}

/// How many events of one type one call of `retain` consumed, from [`Trace::consumed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ConsumedCount {
    /// The event's name.
    pub name: &'static str,
    /// How many, since the registry was new.
    pub count: u64,
    /// Where that call stands.
    pub line: &'static Location<'static>,
}

impl<'a, R: Registry> Trace<'a, R> {
    /// The trace of a registry. Looking at it is not a read.
    pub fn of(events: &'a R) -> Self {
        Self { events }
    }

    /// The line that sent each event of `read::<E>()`, in the same order.
    ///
    /// For an event from a timer, that is the line that set it. For one from a packet or a replay,
    /// it is the line that decoded or fed it. Events that merged have the first one's line. An event
    /// that was deserialized has none. The lines stay in their places if an edit reorders the events.
    pub fn senders<E: EventOf<R>>(
        &self,
    ) -> impl ExactSizeIterator<Item = Option<&'static Location<'static>>> + use<'a, R, E> {
        let buffer = buffer::<R, E>(self.events);
        buffer.frame.trace.newest_senders(buffer.view().readable().len())
    }

    /// The types of which any event went away with no read: at a swap, by `clear`, or dropped by a
    /// full ring. They come in the order of the registry's fields.
    ///
    /// `read`, `drain`, an edit or `Workers` reads all that it returns, and an `EventReader` those
    /// that it yields. Stats, logs, visitors, packets, checksums and recordings read nothing.
    pub fn unread(&self) -> impl Iterator<Item = UnreadCount> + use<R> {
        let types = Flow::of(self.events).0.into_iter().filter(|event| event.unread > 0);
        types.map(|event| UnreadCount { name: event.name, count: event.unread })
    }

    /// Each `retain` that has consumed events, in the order of the registry's fields, and then by
    /// file and line. A `drain` delivers its events, and so is not listed.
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

    /// A [Mermaid](https://mermaid.js.org) flowchart of which source files sent, read and consumed
    /// which events, and how many. It marks the events that were never sent or never read.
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
