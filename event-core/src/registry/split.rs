use core::borrow::Borrow;
use core::fmt::{self, Debug, Formatter};

use super::slots::{Views, Writers};
use crate::queue::{Lent, View, Writer};
use crate::{EventOf, ReadEvents, Reads, Registry, SendEvents, Sends};

/// The readable half of a registry, from [`split`](Registry::split). It is `Copy`.
///
/// ```
/// use event_core::prelude::*;
///
/// #[derive(Event)]
/// struct Damage(u32);
/// events!(<Damage>);
///
/// let mut events = Events::new();
/// events.send(Damage(8));
/// events.swap_buffers();
///
/// let (inbox, mut outbox) = events.split();
/// for damage in inbox.read::<Damage>() {
///     outbox.send(Damage(damage.0 / 2));
/// }
/// events.swap_buffers();
/// assert_eq!(events.read::<Damage>()[0].0, 4);
/// ```
pub struct Inbox<'a, R: Registry> {
    pub(super) views: R::__Views<'a>,
}

/// The sending half of a registry, from [`split`](Registry::split).
pub struct Outbox<'a, R: Registry> {
    pub(super) writers: R::__Slots<Writers<'a>>,
}

impl<'a, R: Registry> Inbox<'a, R> {
    /// This frame's events of type `E`, oldest first. They outlive this inbox.
    #[inline(always)]
    pub fn read<E: EventOf<R>>(&self) -> &'a [E] {
        self.view().readable()
    }

    #[inline(always)]
    fn view<E: EventOf<R>>(&self) -> View<'a, E> {
        *E::__slot::<Views<'a>>(self.views.borrow())
    }
}

impl<R: Registry> Outbox<'_, R> {
    /// Sends an event, which becomes readable at the next swap.
    #[inline(always)]
    pub fn send<E: EventOf<R>>(&mut self, event: E) {
        E::__slot_mut(&mut self.writers).push(event);
    }

    /// Sends the events in order.
    #[inline]
    pub fn send_batch<E: EventOf<R>>(&mut self, events: impl IntoIterator<Item = E>) {
        E::__slot_mut(&mut self.writers).push_all(events);
    }

    /// Sends an event unless that would drop one.
    ///
    /// # Errors
    ///
    /// Hands the event back if its queue is a ring that is full.
    #[inline]
    pub fn try_send<E: EventOf<R>>(&mut self, event: E) -> Result<(), E> {
        E::__slot_mut(&mut self.writers).try_push(event)
    }
}

impl<R: Registry> ReadEvents for Inbox<'_, R> {}
impl<R: Registry> SendEvents for Outbox<'_, R> {}

impl<R: Registry, E: EventOf<R>> Reads<E> for Inbox<'_, R> {
    #[inline(always)]
    fn __view(&self) -> View<'_, E> {
        self.view()
    }
}

impl<R: Registry, E: EventOf<R>> Sends<E> for Outbox<'_, R> {
    #[inline(always)]
    fn __writer(&mut self) -> impl Writer<E> {
        Lent(E::__slot_mut(&mut self.writers))
    }
}

impl<R: Registry> Clone for Inbox<'_, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R: Registry> Copy for Inbox<'_, R> {}

impl<R: Registry> Debug for Inbox<'_, R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Inbox").finish_non_exhaustive()
    }
}

impl<R: Registry> Debug for Outbox<'_, R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Outbox").finish_non_exhaustive()
    }
}
