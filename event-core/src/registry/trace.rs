use core::fmt::{self, Debug, Formatter};
use core::panic::Location;

use super::flow::Flow;
use super::operations::Registry;
use super::routing::{EventOf, VisitAll, buffer};
use crate::queue::Store;

/// Who sent a registry's events, which of them nobody read, and how they flow. Turning the feature
/// `trace` on is all that it takes.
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
        buffer.trace().1.newest_senders(buffer.view().readable().len())
    }

    /// The types of which any event went away with no read: at a swap, by `clear`, or dropped by a
    /// full ring. They come in the order of the registry's fields.
    ///
    /// `read`, `drain`, an edit or `Workers` reads all that it returns, and an `EventReader` those
    /// that it yields. Stats, logs, visitors, packets, checksums and recordings read nothing.
    pub fn unread(&self) -> impl Iterator<Item = UnreadCount> + use<R> {
        let mut counts = UnreadCounts { events: self.events, counts: Vec::new() };
        R::__visit_all(&mut counts);
        counts.counts.into_iter().filter(|unread| unread.count > 0)
    }

    /// A [Mermaid](https://mermaid.js.org) flowchart of which source files sent and read which
    /// events, and how many. It marks the events that were never sent or never read.
    ///
    /// Events come in the order of the registry's fields, and files by name.
    #[must_use]
    pub fn to_mermaid(&self) -> String {
        Flow::of(self.events).to_string()
    }
}

struct UnreadCounts<'a, R> {
    events: &'a R,
    counts: Vec<UnreadCount>,
}

impl<R: Registry> VisitAll<R> for UnreadCounts<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        let buffer = buffer::<R, E>(self.events);
        let count = buffer.trace().1.unread().saturating_add(buffer.store().dropped());
        self.counts.push(UnreadCount { name: E::__ENTRY.name, count });
    }
}

impl<R: Registry> Debug for Trace<'_, R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let unread = Vec::from_iter(self.unread());
        formatter.debug_struct("Trace").field("unread", &unread).finish_non_exhaustive()
    }
}
