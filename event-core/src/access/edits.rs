use super::traits::Reads;

/// Something whose readable events of type `E` can be changed or consumed: a registry, an
/// [`InboxMut`](crate::InboxMut) or a bare queue, or a mutable reference to one.
///
/// Later systems of the frame read what is left, so the bound also says that order matters for this
/// type. An event with `history` cannot be edited. The methods are on [`EditEvents`].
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

/// The methods of [`Edits`]. They have a trait of their own so that each call can choose the type.
///
/// A recording holds what is readable at `record`, edited or not. It refuses an `input` that either
/// method has reached by then, changed or not, since a replay would edit it a second time.
pub trait EditEvents {
    /// This frame's events of type `E`, to change before later systems read them.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    fn read_mut<E>(&mut self) -> &mut [E]
    where
        Self: Edits<E>,
    {
        self.__read_mut()
    }

    /// Consumes those of this frame's events for which `keep` returns `false`. It is called once for
    /// each, in order, and may change them.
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
