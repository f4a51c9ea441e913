//! Splits a registry into an `InboxMut`, which can edit the readable events, and an `Outbox`.

use core::fmt::{self, Debug, Formatter};
use core::mem::ManuallyDrop;

use super::routing::event_of::{EventOf, StoreOf, slot, slot_mut};
use super::routing::layout::RegistryLayout;
use super::routing::slots::Editors;
use super::split::{Inbox, Outbox, SeenOf, seen};
use crate::access::{EditEvents, Edits, ReadEvents, Reads};
use crate::queue::{DrainableQueue, Editor, View};

#[inline]
pub(super) fn split_mut<'a, R: RegistryLayout>(
    events: &'a mut R,
    seen: SeenOf<'a, R>,
) -> (InboxMut<'a, R>, Outbox<'a, R>) {
    let (editors, writers) = R::__split::<Editors<'_>>(events);
    let (editors, writers) = (ManuallyDrop::new(editors), ManuallyDrop::new(writers));
    (InboxMut { editors, seen }, Outbox { writers })
}

/// The readable half of a registry, borrowed mutably so that its events can be changed or removed. It
/// comes from [`split_mut`](crate::Registry::split_mut), and can be passed to systems that take [`Edits`]
/// or [`Reads`].
///
/// # Example: take events by value while sending others
///
/// ```
/// use event_core::prelude::*;
///
/// #[derive(Event)]
/// struct Downloaded(Vec<u8>);
/// #[derive(Event)]
/// struct Loaded(Vec<u8>);
/// events!(<Downloaded, Loaded>);
///
/// let mut events = Events::new();
/// events.send(Downloaded(vec![0; 4096]));
/// events.swap_buffers();
///
/// let (mut inbox, mut outbox) = events.split_mut();
/// for Downloaded(bytes) in inbox.drain() {
///     outbox.send(Loaded(bytes));
/// }
/// assert!(events.loaded.has_pending());
/// ```
pub struct InboxMut<'a, R: RegistryLayout> {
    /// An `Editor` for each queue, which gives mutable access to its readable events. The editors only
    /// borrow, so they need no drop. Code that is generic over `R` cannot see that, and without
    /// `ManuallyDrop` it would keep the registry borrowed until the inbox goes out of scope.
    editors: ManuallyDrop<R::__Slots<Editors<'a>>>,
    seen: SeenOf<'a, R>,
}

impl<'a, R: RegistryLayout> InboxMut<'a, R> {
    /// Returns this frame's events of type `E`, oldest first, as earlier edits left them.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn read<E: EventOf<R>>(&self) -> &[E] {
        self.__view().read()
    }

    /// Returns this frame's events of type `E` mutably. See [`EditEvents::read_mut`].
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn read_mut<E: EventOf<R, Queue: DrainableQueue>>(&mut self) -> &mut [E] {
        let start = seen::<R, E>(self.seen);
        self.editor::<E>().read_mut(start)
    }

    /// Removes each of this frame's events for which `keep` returns `false`. See [`EditEvents::retain`].
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn retain<E: EventOf<R, Queue: DrainableQueue>>(
        &mut self,
        keep: impl FnMut(&mut E) -> bool,
    ) {
        let start = seen::<R, E>(self.seen);
        self.editor::<E>().retain(start, keep);
    }

    /// Takes this frame's events of type `E` by value. Dropping the iterator also drops the events that
    /// it has not yielded.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn drain<E: EventOf<R, Queue: DrainableQueue>>(
        &mut self,
    ) -> impl ExactSizeIterator<Item = E> + DoubleEndedIterator {
        let start = seen::<R, E>(self.seen);
        self.editor::<E>().drain(start)
    }

    /// Returns a read-only [`Inbox`] with this inbox's events, for code that takes that type. The call
    /// costs about as much as a `split`.
    #[inline]
    #[must_use]
    pub fn as_inbox(&self) -> Inbox<'_, R> {
        Inbox { halves: R::__share(&self.editors), seen: self.seen }
    }

    #[inline]
    fn editor<E: EventOf<R>>(&mut self) -> Editor<'_, StoreOf<E>> {
        slot_mut::<R, E, Editors<'a>>(&mut self.editors).reborrow()
    }
}

impl<R: RegistryLayout> ReadEvents for InboxMut<'_, R> {}
impl<R: RegistryLayout> EditEvents for InboxMut<'_, R> {}

impl<R: RegistryLayout, E: EventOf<R>> Reads<E> for InboxMut<'_, R> {
    #[inline]
    fn __view(&self) -> View<'_, E> {
        let editor = slot::<R, E, Editors<'_>>(&self.editors);
        editor.read_half().view().hiding(seen::<R, E>(self.seen))
    }
}

impl<R: RegistryLayout, E: EventOf<R, Queue: DrainableQueue>> Edits<E> for InboxMut<'_, R> {
    #[inline]
    fn __read_mut(&mut self) -> &mut [E] {
        Self::read_mut(self)
    }

    #[inline]
    fn __retain(&mut self, keep: impl FnMut(&mut E) -> bool) {
        Self::retain(self, keep);
    }
}

impl<R: RegistryLayout> Debug for InboxMut<'_, R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("InboxMut").finish_non_exhaustive()
    }
}
