//! The traits for systems that read and send events.

use crate::queue::{Origin, View, Writer};

/// Something that events of type `E` can be read from: a registry, an [`Inbox`](crate::Inbox) or
/// a bare queue, or a reference to one.
///
/// A system that names only `Reads` and [`Sends`] can live in a crate that never sees the
/// registry, and can be tested on bare queues. The methods are on [`ReadEvents`].
///
/// ```
/// use event_core::prelude::*;
///
/// struct Damage(u32);
/// struct Died;
///
/// fn combat(inbox: &impl Reads<Damage>, outbox: &mut impl Sends<Died>) {
///     for damage in inbox.read::<Damage>() {
///         if damage.0 > 99 {
///             outbox.send(Died);
///         }
///     }
/// }
///
/// let (mut damage, mut died) = (EventQueue::new(), EventQueue::new());
/// damage.send(Damage(100));
/// damage.swap_buffers();
/// combat(&damage, &mut died);
/// assert_eq!(died.pending_len(), 1);
/// ```
///
/// For a type of your own, or a trait object, implement [`EventSource`](crate::EventSource).
#[diagnostic::on_unimplemented(
    message = "`{E}` cannot be read from `{Self}`",
    note = "in a system, add the bound `Reads<{E}>`; in a registry, list `{E}` in `events!`",
    note = "with a generic registry, read from the inbox of `split`",
    note = "in a type of your own, implement `EventSource<{E}>`, and pass it in an `Adapter`"
)]
pub trait Reads<E>: ReadEvents {
    #[doc(hidden)]
    fn __view(&self) -> View<'_, E>;
}

/// Something that events of type `E` can be sent to: a registry, an [`Outbox`](crate::Outbox), a
/// bare queue or a deferred buffer, or a mutable reference to one.
///
/// The methods are on [`SendEvents`], and [`Reads`] has an example. For a type of your own, or a
/// trait object, implement [`EventSink`](crate::EventSink).
#[diagnostic::on_unimplemented(
    message = "`{E}` cannot be sent to `{Self}`",
    note = "in a system, add the bound `Sends<{E}>`; in a registry, list `{E}` in `events!`",
    note = "with a generic registry, send to the outbox of `split`",
    note = "in a type of your own, implement `EventSink<{E}>`, and pass it in an `Adapter`"
)]
pub trait Sends<E>: SendEvents {
    #[doc(hidden)]
    fn __writer(&mut self) -> impl Writer<E>;
}

/// The method of [`Reads`]. It has a trait of its own so that `read::<E>()` can choose the type.
pub trait ReadEvents {
    /// Returns this frame's events of type `E`, oldest first.
    ///
    /// If you call this on a variable `events` of type `&mut Game`, the slice borrows the variable and
    /// not the registry, so returning the slice from the function fails with error E0515. To return it,
    /// write `(*events).read::<E>()`.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    fn read<E>(&self) -> &[E]
    where
        Self: Reads<E>,
    {
        self.__view().read()
    }
}

/// The methods of [`Sends`]. They have a trait of their own so that each call can choose the type of event.
pub trait SendEvents {
    /// Sends an event, which becomes readable at the next swap.
    #[inline(always)]
    #[cfg_attr(feature = "trace", track_caller)]
    fn send<E>(&mut self, event: E)
    where
        Self: Sends<E>,
    {
        self.__writer().push(event, Origin::caller());
    }

    /// Sends the events in order.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    fn send_batch<E>(&mut self, events: impl IntoIterator<Item = E>)
    where
        Self: Sends<E>,
    {
        self.__writer().push_all(events, Origin::caller());
    }

    /// Sends an event unless that would drop one.
    ///
    /// # Errors
    ///
    /// Hands the event back if it goes to a ring (a queue with a fixed capacity) that is full. Other queues
    /// and deferred buffers always take it.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    fn try_send<E>(&mut self, event: E) -> Result<(), E>
    where
        Self: Sends<E>,
    {
        self.__writer().try_push(event, Origin::caller())
    }
}

impl<T: ReadEvents + ?Sized> ReadEvents for &T {}
impl<T: ReadEvents + ?Sized> ReadEvents for &mut T {}
impl<T: SendEvents + ?Sized> SendEvents for &mut T {}

impl<E, T: Reads<E> + ?Sized> Reads<E> for &T {
    #[inline]
    fn __view(&self) -> View<'_, E> {
        T::__view(self)
    }
}

impl<E, T: Reads<E> + ?Sized> Reads<E> for &mut T {
    #[inline]
    fn __view(&self) -> View<'_, E> {
        T::__view(self)
    }
}

impl<E, T: Sends<E> + ?Sized> Sends<E> for &mut T {
    #[inline(always)]
    fn __writer(&mut self) -> impl Writer<E> {
        T::__writer(self)
    }
}
