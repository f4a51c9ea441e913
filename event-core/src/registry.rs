//! What `events!` implements, and the operations that cover every queue of a registry.

mod macros;
mod restore;
mod settle;
pub mod slots;
mod split;
pub mod stats;
pub mod walk;

use core::borrow::BorrowMut;

pub use restore::CloneRegistry;
pub use settle::FeedbackLoop;
pub use split::{Inbox, Outbox};
pub use stats::{QueueStats, Stats, StatsIter};

use crate::queue::{DoubleBuffer, Store};
use crate::{Event, Queue};
use slots::{Family, Fill, Views, Writers};
use walk::VisitAll;

/// A struct declared by [`events!`](crate::events), with one queue for each type of event.
///
/// Every registry has these methods as inherent ones too, so only code that is generic over
/// registries needs this trait. Never implement it by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a registry of events",
    label = "expected a struct declared with `events!`"
)]
pub trait Registry: Default + 'static {
    /// Ends the frame for every queue: what was sent becomes readable, and what was readable goes.
    #[inline]
    fn swap_buffers(&mut self) {
        Self::__visit_all(&mut Swap(self));
    }

    /// Drops every event, pending or readable. Capacity is kept, and readers stay valid.
    fn clear(&mut self) {
        Self::__visit_all(&mut Clear(self));
    }

    /// Frees the capacity that a burst of events left behind.
    fn shrink_to_fit(&mut self) {
        Self::__visit_all(&mut Shrink(self));
    }

    /// Borrows the readable and the pending events apart, to read any type while sending any type.
    #[inline]
    fn split(&mut self) -> (Inbox<'_, Self>, Outbox<'_, Self>) {
        let (views, writers) = self.__split();
        (Inbox { views }, Outbox { writers })
    }

    /// Runs a chain of events (hit, death, loot) to its end within this frame.
    ///
    /// The first round of `systems` reads the readable events, and each later round only those
    /// that the round before sent. Afterwards all of them are readable, in order.
    ///
    /// Events that were pending before the call stay pending, and so does what a ring took but its
    /// frame has no room for. Coalescing merges within one round.
    ///
    /// ```
    /// use event_core::prelude::*;
    ///
    /// #[derive(Event, Debug, PartialEq)]
    /// struct Explosion { power: u32 }
    /// events!(<Explosion>);
    ///
    /// let mut events = Events::new();
    /// events.send(Explosion { power: 3 });
    /// events.swap_buffers();
    /// events.settle(8, |inbox, outbox| {
    ///     for explosion in inbox.read::<Explosion>().iter().filter(|e| e.power > 1) {
    ///         outbox.send(Explosion { power: explosion.power - 1 });
    ///     }
    /// })?;
    /// assert_eq!(events.read::<Explosion>(), [3, 2, 1].map(|power| Explosion { power }));
    /// # Ok::<(), event_core::FeedbackLoop>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If round `max_rounds` (0 counts as 1) still sends events, they stay pending and the error
    /// names their types.
    fn settle(
        &mut self,
        max_rounds: usize,
        systems: impl FnMut(Inbox<'_, Self>, &mut Outbox<'_, Self>),
    ) -> Result<(), FeedbackLoop> {
        settle::settle(self, max_rounds, systems)
    }

    /// A view of each queue's counts, which prints as a table.
    fn stats(&self) -> Stats<'_, Self> {
        Stats { events: self }
    }

    /// A struct with one `F::Of<E::Queue>` for each event `E`.
    #[doc(hidden)]
    type __Slots<F: Family>;
    /// Always `__Slots<Views<'a>>`. It has a name of its own to promise `Copy`.
    #[doc(hidden)]
    type __Views<'a>: Copy + BorrowMut<Self::__Slots<Views<'a>>>;
    #[doc(hidden)]
    const __STATS: &'static [fn(&Self) -> QueueStats];
    #[doc(hidden)]
    fn __slots<F: Fill>() -> Self::__Slots<F>;
    #[doc(hidden)]
    fn __split(&mut self) -> (Self::__Views<'_>, Self::__Slots<Writers<'_>>);
    #[doc(hidden)]
    fn __visit_all(visitor: &mut impl VisitAll<Self>);
}

/// Says that an event is listed in the registry `R`. [`events!`](crate::events) implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event of `{R}`",
    label = "add `{Self}` to the `events!` list of `{R}`"
)]
pub trait EventOf<R: Registry>: Event {
    #[doc(hidden)]
    const __ENTRY: &'static Entry;
    #[doc(hidden)]
    type __EntryPersistence;
    #[doc(hidden)]
    fn __queue(events: &R) -> &Self::Queue;
    #[doc(hidden)]
    fn __queue_mut(events: &mut R) -> &mut Self::Queue;
    #[doc(hidden)]
    fn __slot<F: Family>(slots: &R::__Slots<F>) -> &F::Of<Self::Queue>;
    #[doc(hidden)]
    fn __slot_mut<F: Family>(slots: &mut R::__Slots<F>) -> &mut F::Of<Self::Queue>;
}

/// What a registry says about one of its events.
#[derive(Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Entry {
    pub name: &'static str,
    pub field: &'static str,
    pub input: bool,
}

pub(crate) type StoreOf<E> = <<E as Event>::Queue as Queue>::__Store;

#[inline(always)]
pub(crate) fn buffer<R: Registry, E: EventOf<R>>(events: &R) -> &DoubleBuffer<StoreOf<E>> {
    E::__queue(events).__buffer()
}

#[inline(always)]
pub(crate) fn buffer_mut<R: Registry, E: EventOf<R>>(
    events: &mut R,
) -> &mut DoubleBuffer<StoreOf<E>> {
    E::__queue_mut(events).__buffer_mut()
}

#[inline(always)]
#[doc(hidden)]
pub fn view<R: Registry, E: EventOf<R>>(events: &R) -> crate::queue::View<'_, E> {
    buffer::<R, E>(events).view()
}

#[inline(always)]
#[doc(hidden)]
pub fn writer<R: Registry, E: EventOf<R>>(events: &mut R) -> <StoreOf<E> as Store>::Writer<'_> {
    buffer_mut::<R, E>(events).store_mut().writer()
}

struct Swap<'a, R>(&'a mut R);
struct Clear<'a, R>(&'a mut R);
struct Shrink<'a, R>(&'a mut R);

impl<R: Registry> VisitAll<R> for Swap<'_, R> {
    #[inline(always)]
    fn visit<E: EventOf<R>>(&mut self) {
        buffer_mut::<R, E>(self.0).swap();
    }
}

impl<R: Registry> VisitAll<R> for Clear<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        buffer_mut::<R, E>(self.0).clear();
    }
}

impl<R: Registry> VisitAll<R> for Shrink<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        buffer_mut::<R, E>(self.0).store_mut().shrink_to_fit();
    }
}
