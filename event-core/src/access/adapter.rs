//! `EventSource` and `EventSink`, the counterparts of `Reads` and `Sends` that users can implement and
//! can use as trait objects. `Reads` and `Sends` are not dyn-compatible, because they have generic
//! methods for speed. `Adapter` converts between the two pairs.

use core::fmt::{self, Debug, Formatter};

use super::traits::{ReadEvents, Reads, SendEvents, Sends};
use crate::queue::{Jump, Origin, Positions, ReadNotes, View, Writer};

/// A destination for events of type `E`. It is the counterpart of [`Sends`] that you can implement for a
/// type of your own, or use as a trait object. Wrap it in an [`Adapter`] to pass it to a system.
///
/// With the feature `trace`, an event that a sink forwards to a queue has the line of the system's `send` as
/// its sender. If the event reached the sink from a timer or a buffer, its sender is the line that called
/// `tick` or `apply`.
///
/// # Example: discard what a client does not need
///
/// ```
/// use event_core::{Adapter, EventSink, prelude::*};
///
/// struct Discard;
///
/// impl<E> EventSink<E> for Discard {
///     fn put(&mut self, _: E) {}
/// }
///
/// fn shared_system(outbox: &mut impl Sends<&'static str>) {
///     outbox.send("only the server cares");
/// }
///
/// shared_system(&mut Adapter(Discard));
/// ```
pub trait EventSink<E> {
    /// Takes an event from `send` or `send_batch`.
    #[cfg_attr(feature = "trace", track_caller)]
    fn put(&mut self, event: E);

    /// Takes an event from `try_send`. The default calls [`put`](Self::put), which suits a sink that
    /// always has room. A sink that forwards its events should override this method, and forward with
    /// `try_send`.
    ///
    /// # Errors
    ///
    /// Hand the event back if there is no room for it.
    #[cfg_attr(feature = "trace", track_caller)]
    fn try_put(&mut self, event: E) -> Result<(), E> {
        self.put(event);
        Ok(())
    }
}

/// A source of events of type `E`. It is the counterpart of [`Reads`] that you can implement for a type
/// of your own, or use as a trait object. Wrap it in an [`Adapter`] to pass it to a system.
///
/// # Example: a context that forwards
///
/// ```
/// use event_core::{Adapter, EventSource, Readable, prelude::*};
///
/// struct Context<I> { inbox: I }
///
/// impl<E, I: Reads<E>> EventSource<E> for Context<I> {
///     fn readable(&self) -> Readable<'_, E> {
///         Readable::of(&self.inbox)
///     }
/// }
///
/// let mut keys = EventQueue::new();
/// keys.send('w');
/// keys.swap_buffers();
/// assert_eq!(Adapter(Context { inbox: &keys }).read::<char>(), ['w']);
/// ```
pub trait EventSource<E> {
    /// Returns this frame's events.
    fn readable(&self) -> Readable<'_, E>;
}

/// The events that an [`EventSource`] returns, together with the sequence numbers by which an
/// [`EventReader`](crate::EventReader) tracks which of them it has seen.
pub struct Readable<'a, E>(View<'a, E>);

impl<'a, E> Readable<'a, E> {
    /// Borrows the events of a registry, an inbox or a queue.
    pub fn of(events: &'a (impl Reads<E> + ?Sized)) -> Self {
        Self(events.__view())
    }
}

/// Makes all the events of a slice readable. A slice has no frames, so an `EventReader` treats it as a
/// list that only grows: the reader remembers an index, and continues from there at its next read.
impl<'a, E> From<&'a [E]> for Readable<'a, E> {
    fn from(events: &'a [E]) -> Self {
        let held = events.len();
        let positions =
            Positions { resets: 0, jump: Jump::NONE, end: held as u64, held, listed: &[] };
        Self(View { held: events, start: 0, positions, notes: ReadNotes::NONE })
    }
}

impl<E: Debug> Debug for Readable<'_, E> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        self.0.readable().fmt(formatter)
    }
}

/// Converts, in either direction, between the traits that systems use ([`Reads`] and [`Sends`]) and the
/// traits that you can implement or use as trait objects ([`EventSource`] and [`EventSink`]).
///
/// | around | it implements |
/// |---|---|
/// | an [`EventSink`] | [`Sends`] |
/// | an [`EventSource`] | [`Reads`] |
/// | something that `Sends` | `EventSink` |
/// | something that `Reads` | `EventSource` |
///
/// # Example: send through a trait object
///
/// ```
/// use event_core::{Adapter, EventSink, prelude::*};
///
/// fn script(outbox: &mut dyn EventSink<u8>) {
///     Adapter(outbox).send_batch([1, 2]);
/// }
///
/// let mut queue = EventQueue::new();
/// script(&mut Adapter(&mut queue));
/// queue.swap_buffers();
/// assert_eq!(queue.read(), [1, 2]);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Adapter<T>(pub T);

impl<T> ReadEvents for Adapter<T> {}
impl<T> SendEvents for Adapter<T> {}

impl<E, T: EventSource<E>> Reads<E> for Adapter<T> {
    #[inline]
    fn __view(&self) -> View<'_, E> {
        self.0.readable().0
    }
}

impl<E, T: EventSink<E>> Sends<E> for Adapter<T> {
    #[inline]
    fn __writer(&mut self) -> impl Writer<E> {
        SinkWriter(&mut self.0)
    }
}

impl<E, T: Reads<E>> EventSource<E> for Adapter<T> {
    #[inline]
    fn readable(&self) -> Readable<'_, E> {
        Readable::of(&self.0)
    }
}

impl<E, T: Sends<E>> EventSink<E> for Adapter<T> {
    #[inline]
    fn put(&mut self, event: E) {
        self.0.send(event);
    }

    #[inline]
    fn try_put(&mut self, event: E) -> Result<(), E> {
        self.0.try_send(event)
    }
}

struct SinkWriter<'a, T>(&'a mut T);

/// The methods of `EventSink` have no `Origin` parameter, so the sender's line reaches the sink only
/// through an unbroken chain of `#[track_caller]` functions. A closure would break that chain, so these
/// methods never call the sink from one.
impl<E, T: EventSink<E>> Writer<E> for SinkWriter<'_, T> {
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    fn push(&mut self, event: E, _: Origin) {
        self.0.put(event);
    }

    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    fn try_push(&mut self, event: E, _: Origin) -> Result<(), E> {
        self.0.try_put(event)
    }

    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    fn push_all(&mut self, events: impl IntoIterator<Item = E>, _: Origin) {
        for event in events {
            self.0.put(event);
        }
    }

    #[cfg(feature = "trace")]
    #[track_caller]
    fn append(&mut self, events: &mut Vec<crate::queue::Stamped<E>>) {
        let events = events.drain(..).map(|event| crate::queue::unstamp(event).0);
        self.push_all(events, Origin::caller());
    }
}

impl<E, T: EventSource<E> + ?Sized> EventSource<E> for &T {
    fn readable(&self) -> Readable<'_, E> {
        T::readable(self)
    }
}

impl<E, T: EventSource<E> + ?Sized> EventSource<E> for &mut T {
    fn readable(&self) -> Readable<'_, E> {
        T::readable(self)
    }
}

impl<E, T: EventSink<E> + ?Sized> EventSink<E> for &mut T {
    fn put(&mut self, event: E) {
        T::put(self, event);
    }

    fn try_put(&mut self, event: E) -> Result<(), E> {
        T::try_put(self, event)
    }
}
