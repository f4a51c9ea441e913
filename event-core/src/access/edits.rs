//! The traits for systems that change or remove readable events.

use super::traits::Reads;

/// Something whose readable events of type `E` can be changed or consumed: a registry, an
/// [`InboxMut`](crate::InboxMut) or a bare queue, or a mutable reference to one.
///
/// Systems that run later in the frame see the edited events, so this bound also tells you that the order
/// of systems matters for `E`. An event with `history` cannot be edited. The methods are on
/// [`EditEvents`].
///
/// # Example: armour softens a blow
///
/// ```
/// use event_core::prelude::*;
///
/// fn armour(inbox: &mut impl Edits<u32>) {
///     inbox.retain::<u32>(|damage| {
///         *damage = damage.saturating_sub(4);
///         *damage > 0
///     });
/// }
///
/// let mut damage = EventQueue::new();
/// damage.send_batch([3, 10]);
/// damage.swap_buffers();
/// armour(&mut damage);
/// assert_eq!(damage.read(), [6]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{E}` cannot be edited in `{Self}`",
    note = "in a system, add the bound `Edits<{E}>`; to call one, use `split_mut` or `settle_mut`",
    note = "an event with `history` stays as it is, for other readers"
)]
pub trait Edits<E>: Reads<E> + EditEvents {
    #[doc(hidden)]
    #[cfg_attr(feature = "trace", track_caller)]
    fn __read_mut(&mut self) -> &mut [E];
    #[doc(hidden)]
    #[cfg_attr(feature = "trace", track_caller)]
    fn __retain(&mut self, keep: impl FnMut(&mut E) -> bool);
}

/// The methods of [`Edits`]. They have a trait of their own so that each call can choose the type of event.
///
/// A recording holds the events as they are when `record` is called, including any edits. But `record` fails
/// if `read_mut` or `retain` has already been given this frame's events of an `#[event(input)]` type, even if
/// it changed nothing, because a replay would edit those events a second time.
pub trait EditEvents {
    /// Returns this frame's events of type `E` mutably, so that they can be changed before later systems
    /// read them.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    fn read_mut<E>(&mut self) -> &mut [E]
    where
        Self: Edits<E>,
    {
        self.__read_mut()
    }

    /// Removes each of this frame's events for which `keep` returns `false`. `keep` is called once for
    /// each event, in order, and may change the event.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    fn retain<E>(&mut self, keep: impl FnMut(&mut E) -> bool)
    where
        Self: Edits<E>,
    {
        self.__retain(keep);
    }
}

impl<T: EditEvents + ?Sized> EditEvents for &mut T {}

impl<E, T: Edits<E> + ?Sized> Edits<E> for &mut T {
    #[inline]
    fn __read_mut(&mut self) -> &mut [E] {
        T::__read_mut(self)
    }

    #[inline]
    fn __retain(&mut self, keep: impl FnMut(&mut E) -> bool) {
        T::__retain(self, keep);
    }
}
