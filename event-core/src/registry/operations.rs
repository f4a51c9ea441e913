//! The trait `Registry`, whose methods apply to all the queues of a registry.

use super::routing::event_of::{EventOf, buffer_mut};
use super::routing::layout::RegistryLayout;
use super::routing::walk::VisitAll;
use super::settle::{FeedbackLoop, settle};
use super::split::{Inbox, Outbox, split};
use super::split_mut::{InboxMut, split_mut};
use super::stats::Stats;
use super::swap::swap;

/// A struct declared by [`events!`](crate::events), with one queue for each type of event.
///
/// Every registry has these methods as inherent ones too, so only generic code needs the trait. Such
/// code reads and sends through [`split`](Self::split).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a registry of events",
    label = "expected a struct declared with `events!`"
)]
pub trait Registry: RegistryLayout + Default + 'static {
    /// Ends the frame for every queue: the events that were sent become readable, and replace those that
    /// were readable.
    #[inline]
    fn swap_buffers(&mut self) {
        swap(self);
    }

    /// Drops every event, pending or readable. Capacity is kept, and readers stay valid.
    fn clear(&mut self) {
        Self::__visit_all(ClearQueues(self));
    }

    /// Drops every event and restarts the counters, so that the registry acts like a new one. Capacity is
    /// kept. Each reader starts over at its next read.
    fn reset(&mut self) {
        Self::__visit_all(Reset(self));
    }

    /// Frees unused capacity, such as what is left after a burst of events.
    fn shrink_to_fit(&mut self) {
        Self::__visit_all(ShrinkQueues(self));
    }

    /// Borrows the registry as an inbox and an outbox, so that you can read any type of event while
    /// sending any type.
    #[inline]
    fn split(&mut self) -> (Inbox<'_, Self>, Outbox<'_, Self>) {
        split(self, None)
    }

    /// Like [`split`](Self::split), for systems that change or consume events.
    #[inline]
    fn split_mut(&mut self) -> (InboxMut<'_, Self>, Outbox<'_, Self>) {
        split_mut(self, None)
    }

    /// Runs a chain of events (hit, death, loot) to its end within this frame.
    ///
    /// The first round of `systems` reads the readable events, and each later round only those that the
    /// round before sent. Afterwards the events of all rounds are readable, in order.
    ///
    /// Events that were pending before the call stay pending. So do events that a round sends to a ring
    /// whose frame is already full. Both sorts count toward the ring's capacity for pending events, and
    /// each send beyond that capacity drops an event. A coalescing queue merges only events of the same
    /// round, so the frame can hold a key more than once.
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
        mut systems: impl FnMut(Inbox<'_, Self>, &mut Outbox<'_, Self>),
    ) -> Result<(), FeedbackLoop> {
        settle(self, max_rounds, |events, seen| {
            let (inbox, mut outbox) = split(events, Some(seen));
            systems(inbox, &mut outbox);
        })
    }

    /// Like [`settle`](Self::settle), for systems that change or consume events. Each round edits
    /// only its own events, so none is edited twice.
    ///
    /// # Errors
    ///
    /// If round `max_rounds` (0 counts as 1) still sends events, they stay pending and the error names
    /// their types.
    fn settle_mut(
        &mut self,
        max_rounds: usize,
        mut systems: impl FnMut(&mut InboxMut<'_, Self>, &mut Outbox<'_, Self>),
    ) -> Result<(), FeedbackLoop> {
        settle(self, max_rounds, |events, seen| {
            let (mut inbox, mut outbox) = split_mut(events, Some(seen));
            systems(&mut inbox, &mut outbox);
        })
    }

    /// Returns a view of each queue's counts, which prints as a table.
    fn stats(&self) -> Stats<'_, Self> {
        Stats(self)
    }
}

struct Reset<'a, R>(&'a mut R);
struct ClearQueues<'a, R>(&'a mut R);
struct ShrinkQueues<'a, R>(&'a mut R);

impl<R: RegistryLayout> VisitAll<R> for Reset<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        buffer_mut::<R, E>(self.0).reset();
    }
}

impl<R: RegistryLayout> VisitAll<R> for ClearQueues<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        buffer_mut::<R, E>(self.0).clear();
    }
}

impl<R: RegistryLayout> VisitAll<R> for ShrinkQueues<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        buffer_mut::<R, E>(self.0).shrink_to_fit();
    }
}
