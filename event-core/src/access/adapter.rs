//! `Reads` and `Sends` have generic methods, for speed. These twins of theirs are open and
//! dyn-compatible.

use core::fmt::{self, Debug, Formatter};

use super::traits::{ReadEvents, Reads, SendEvents, Sends};
use crate::queue::{Jump, Origin, Positions, ReadNotes, View, Writer};

/// Takes events of type `E`. It is [`Sends`] for a type of your own, or for a trait object.
///
/// With the feature `trace`, an event that it passes on has the system's line as its sender. One that
/// waited in a timer or a buffer has the line of the `tick` or the `apply`.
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
    /// always has room. One that forwards does so with `try_send` here.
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

/// Has events of type `E`. It is [`Reads`] for a type of your own, or for a trait object.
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
    /// This frame's events.
    fn readable(&self) -> Readable<'_, E>;
}

/// What an [`EventSource`] gives: the events, with the positions that an
/// [`EventReader`](crate::EventReader) follows.
pub struct Readable<'a, E>(View<'a, E>);

impl<'a, E> Readable<'a, E> {
    /// The events of a registry, an inbox or a queue.
    pub fn of(events: &'a (impl Reads<E> + ?Sized)) -> Self {
        Self(events.__view())
    }
}

/// A slice has no frames. A reader takes it for a list that only grows.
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

/// Converts between the traits of systems and their open twins, in either direction.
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

/// A sink takes no origin, so the caller's line reaches it through `track_caller` alone. A closure
/// would break that chain.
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
