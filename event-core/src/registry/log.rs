use core::fmt::{self, Debug, Display, Formatter};

use super::visitor::{QueueView, QueueVisitor, VisitQueues};
use crate::printable::Printable;

/// Prints a registry's readable events, one a line. It needs no allocator, and every event must be
/// `Debug`. With the feature `trace`, each line ends with the event's sender.
///
/// ```
/// use event_core::{Log, prelude::*};
///
/// #[derive(Event, Debug)]
/// enum Door { Opened, Closed }
/// #[derive(Event, Debug)]
/// struct Footstep;
/// events!(<Door, Footstep>);
///
/// let mut events = Events::new();
/// events.send(Door::Opened);
/// events.send(Footstep);
/// events.swap_buffers();
/// assert_eq!(Log::of(&events).to_string().lines().count(), 2);
/// assert!(Log::of(&events).only(&["Door"]).to_string().starts_with("Door: Opened"));
/// ```
pub struct Log<'a, R> {
    events: &'a R,
    only: Option<&'a [&'a str]>,
}

impl<'a, R: for<'l, 'f> VisitQueues<Lines<'l, 'f>>> Log<'a, R> {
    /// The log of this frame. One with no events prints nothing.
    pub fn of(events: &'a R) -> Self {
        Self { events, only: None }
    }

    /// Keeps only the events with these names. A name that no event has gets a line that says so.
    #[must_use]
    pub fn only(self, names: &'a [&'a str]) -> Self {
        Self { only: Some(names), ..self }
    }
}

impl<R: for<'l, 'f> VisitQueues<Lines<'l, 'f>>> Display for Log<'_, R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let mut lines = Lines { formatter, only: self.only, is_first: true, result: Ok(()) };
        for name in self.only.unwrap_or_default() {
            if !self.events.stats().iter().any(|queue| queue.name == *name) {
                lines.write(format_args!("no event is named `{name}`"));
            }
        }
        self.events.visit_queues(&mut lines);
        lines.result
    }
}

impl<R> Debug for Log<'_, R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Log").field("only", &self.only).finish_non_exhaustive()
    }
}

pub struct Lines<'a, 'f> {
    formatter: &'a mut Formatter<'f>,
    only: Option<&'a [&'a str]>,
    is_first: bool,
    result: fmt::Result,
}

impl Lines<'_, '_> {
    fn write(&mut self, line: fmt::Arguments<'_>) {
        let separator = if core::mem::take(&mut self.is_first) { "" } else { "\n" };
        self.result =
            self.result.and_then(|()| write!(self.formatter, "{separator}{}", Printable(line)));
    }
}

impl<E: Debug> QueueVisitor<E> for Lines<'_, '_> {
    fn visit(&mut self, queue: QueueView<'_, E>) {
        let name = queue.stats().name;
        if self.only.is_some_and(|names| !names.contains(&name)) {
            return;
        }
        #[cfg(feature = "trace")]
        let senders = queue.senders();
        #[cfg(not(feature = "trace"))]
        let senders = core::iter::repeat(None::<&core::panic::Location<'_>>);
        for (event, sender) in queue.readable().iter().zip(senders) {
            match sender {
                Some(sender) => self.write(format_args!("{name}: {event:?}, sent at {sender}")),
                None => self.write(format_args!("{name}: {event:?}")),
            }
        }
    }
}
