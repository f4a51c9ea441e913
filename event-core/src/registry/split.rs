//! Splits a registry into an `Inbox` and an `Outbox`, which can be used at the same time.

use core::fmt::{self, Debug, Formatter};
use core::mem::ManuallyDrop;

use super::routing::event_of::{EventOf, slot, slot_mut};
use super::routing::layout::RegistryLayout;
use super::routing::slots::{Each, ReadHalves, Writers};
use super::routing::tree::Tree;
use crate::access::{ReadEvents, Reads, SendEvents, Sends};
use crate::queue::{Origin, Reborrowed, View, Writer};

/// One count for each queue: how many of its held (history and readable) events, from the oldest on, an inbox
/// hides because earlier rounds of `settle` have already seen them.
pub(super) type Seen = Each<usize>;

/// For each queue of the registry `R`, how many events an inbox hides because earlier rounds of `settle` have
/// seen them. It is `None` outside of `settle`.
pub(super) type SeenOf<'a, R> = Option<&'a <R as Tree>::__Slots<Seen>>;

#[inline]
pub(super) fn seen<R: RegistryLayout, E: EventOf<R>>(seen: SeenOf<'_, R>) -> usize {
    if let Some(seen) = seen { *slot::<R, E, Seen>(seen) } else { 0 }
}

#[inline(always)]
pub(super) fn split<'a, R: RegistryLayout>(
    events: &'a mut R,
    seen: SeenOf<'a, R>,
) -> (Inbox<'a, R>, Outbox<'a, R>) {
    let (halves, writers) = R::__split::<ReadHalves<'_>>(events);
    (Inbox { halves, seen }, Outbox { writers: ManuallyDrop::new(writers) })
}

/// The readable half of a registry, from [`split`](crate::Registry::split). It is `Copy`.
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
pub struct Inbox<'a, R: RegistryLayout> {
    pub(super) halves: R::__Slots<ReadHalves<'a>>,
    pub(super) seen: SeenOf<'a, R>,
}

/// The sending half of a registry, from [`split`](crate::Registry::split).
pub struct Outbox<'a, R: RegistryLayout> {
    /// The write half of each queue. The writers only borrow, so they need no drop. Code that is generic
    /// over `R` cannot see that, and without `ManuallyDrop` it would keep the registry borrowed until the
    /// outbox goes out of scope.
    pub(super) writers: ManuallyDrop<R::__Slots<Writers<'a>>>,
}

impl<'a, R: RegistryLayout> Inbox<'a, R> {
    /// Returns this frame's events of type `E`, oldest first. The slice borrows the registry, so it can
    /// outlive this inbox.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn read<E: EventOf<R>>(&self) -> &'a [E] {
        self.view().read()
    }

    #[inline]
    fn view<E: EventOf<R>>(&self) -> View<'a, E> {
        slot::<R, E, ReadHalves<'a>>(&self.halves).view().hiding(seen::<R, E>(self.seen))
    }
}

impl<'a, R: RegistryLayout> Outbox<'a, R> {
    /// Sends an event, which becomes readable at the next swap.
    #[inline(always)]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn send<E: EventOf<R>>(&mut self, event: E) {
        slot_mut::<R, E, Writers<'_>>(&mut self.writers).push(event, Origin::caller());
    }

    /// Sends the events in order.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn send_batch<E: EventOf<R>>(&mut self, events: impl IntoIterator<Item = E>) {
        slot_mut::<R, E, Writers<'_>>(&mut self.writers).push_all(events, Origin::caller());
    }

    /// Sends an event unless that would drop one.
    ///
    /// # Errors
    ///
    /// Hands the event back if its queue is a ring that is full.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn try_send<E: EventOf<R>>(&mut self, event: E) -> Result<(), E> {
        slot_mut::<R, E, Writers<'_>>(&mut self.writers).try_push(event, Origin::caller())
    }
}

impl<R: RegistryLayout> ReadEvents for Inbox<'_, R> {}
impl<R: RegistryLayout> SendEvents for Outbox<'_, R> {}

impl<R: RegistryLayout, E: EventOf<R>> Reads<E> for Inbox<'_, R> {
    #[inline]
    fn __view(&self) -> View<'_, E> {
        self.view()
    }
}

impl<R: RegistryLayout, E: EventOf<R>> Sends<E> for Outbox<'_, R> {
    #[inline(always)]
    fn __writer(&mut self) -> impl Writer<E> {
        Reborrowed(slot_mut::<R, E, Writers<'_>>(&mut self.writers))
    }
}

impl<R: RegistryLayout> Clone for Inbox<'_, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R: RegistryLayout> Copy for Inbox<'_, R> {}

impl<R: RegistryLayout> Debug for Inbox<'_, R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Inbox").finish_non_exhaustive()
    }
}

impl<R: RegistryLayout> Debug for Outbox<'_, R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Outbox").finish_non_exhaustive()
    }
}
