//! Prints the events of the current frame, for debugging.

use core::fmt::{self, Debug, Display, Formatter};

use super::operations::Registry;
use super::routing::event_of::{EventOf, buffer};
use super::routing::listing::DebugFn;
use super::routing::walk::VisitAll;
use crate::printable::Printable;

/// Prints a registry's readable events, one on each line. An event that is not `Debug` shows as its name
/// and `..`. With the feature `trace`, each line ends with the event's sender. It needs no allocator.
///
/// ```
/// use event_core::{Log, prelude::*};
///
/// #[derive(Event, Debug)]
/// enum Door { Opened, Closed }
/// #[derive(Event)]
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

impl<'a, R: Registry> Log<'a, R> {
    /// Creates the log of the current frame. If no event is readable, the log prints nothing.
    pub fn of(events: &'a R) -> Self {
        Self { events, only: None }
    }

    /// Keeps only the events with these names. If one of the names belongs to no event of the registry,
    /// the log prints a line that says so.
    #[must_use]
    pub fn only(self, names: &'a [&'a str]) -> Self {
        Self { only: Some(names), ..self }
    }
}

impl<R: Registry> Display for Log<'_, R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let mut lines = Lines { formatter, is_first: true, result: Ok(()) };
        for name in self.only.unwrap_or_default() {
            if !self.events.stats().iter().any(|queue| queue.name == *name) {
                lines.write(format_args!("no event is named `{name}`"));
            }
        }
        R::__visit_all(Print { log: self, lines: &mut lines });
        lines.result
    }
}

impl<R> Debug for Log<'_, R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Log").field("only", &self.only).finish_non_exhaustive()
    }
}

/// Writes escaped lines with a newline between them. It keeps the first error in `result`, because a
/// visitor cannot return one.
struct Lines<'a, 'f> {
    formatter: &'a mut Formatter<'f>,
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

struct Print<'a, 'l, 'f, R> {
    log: &'a Log<'a, R>,
    lines: &'a mut Lines<'l, 'f>,
}

impl<R: Registry> VisitAll<R> for Print<'_, '_, '_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        let name = E::__LISTING.name;
        let buffer = buffer::<R, E>(self.log.events);
        if self.log.only.is_some_and(|names| !names.contains(&name)) {
            return;
        }
        let readable = buffer.view().readable();
        for (event, sender) in
            readable.iter().zip(buffer.frame.trace.newest_senders(readable.len()))
        {
            let event = Shown(event, E::__WRITTEN.debug);
            match sender {
                Some(sender) => {
                    self.lines.write(format_args!("{name}: {event:?}, sent at {sender}"));
                }
                None => self.lines.write(format_args!("{name}: {event:?}")),
            }
        }
    }
}

/// Formats an event with its `Debug` function, or as `..` if it has none.
struct Shown<'a, E>(&'a E, Option<DebugFn<E>>);

impl<E> Debug for Shown<'_, E> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self.1 {
            Some(debug) => debug(self.0, formatter),
            None => formatter.write_str(".."),
        }
    }
}
