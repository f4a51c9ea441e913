//! Swaps every queue of a registry, even if an event's `Drop` panics partway. A queue that missed the
//! swap would deliver its events a second time.
//!
//! There are two passes. The first swaps the queues whose events have no `Drop`, and so cannot panic. The
//! second swaps the other queues, under a guard that finishes the pass after a panic.

use core::mem::{forget, needs_drop};

use super::routing::event_of::{EventOf, buffer, buffer_mut};
use super::routing::layout::RegistryLayout;
use super::routing::walk::VisitAll;

#[inline]
pub(super) fn swap<R: RegistryLayout>(events: &mut R) {
    R::__visit_all(SwapWithoutDrop(events));
    if R::__NEEDS_DROP {
        let mut guard = FinishOnPanic { events, started: 0 };
        guard.swap_remaining();
        forget(guard);
    }
}

/// A visitor that swaps the queues whose events run no code when they are dropped.
struct SwapWithoutDrop<'a, R>(&'a mut R);

impl<R: RegistryLayout> VisitAll<R> for SwapWithoutDrop<'_, R> {
    const IS_SELECTIVE: bool = true;

    #[inline(always)]
    fn wants<E: EventOf<R>>(&self) -> bool {
        (const { !needs_drop::<E>() }) && !buffer::<R, E>(self.0).is_idle()
    }

    #[inline]
    fn visit<E: EventOf<R>>(&mut self) {
        buffer_mut::<R, E>(self.0).swap();
    }
}

/// A visitor that swaps the queues whose events run code when they are dropped. If that code panics, a second
/// such visitor finishes the job, and skips the queues whose swap the first had started.
struct SwapWithDrop<'a, R> {
    events: &'a mut R,
    /// How many queues whose events need dropping this visitor has come to so far.
    reached: usize,
    /// The value that `reached` had when the latest swap of a queue started, in this visitor or in an earlier
    /// one that panicked. The queues up to that one must not be swapped again.
    started: &'a mut usize,
}

impl<R: RegistryLayout> VisitAll<R> for SwapWithDrop<'_, R> {
    #[inline]
    fn visit<E: EventOf<R>>(&mut self) {
        if const { needs_drop::<E>() } {
            self.reached += 1;
            let buffer = buffer_mut::<R, E>(self.events);
            if !buffer.is_idle() && self.reached > *self.started {
                *self.started = self.reached;
                buffer.swap();
            }
        }
    }
}

/// A guard that swaps the remaining queues if an event's `Drop` panics. If nothing panics, it is passed to
/// `mem::forget`.
struct FinishOnPanic<'a, R: RegistryLayout> {
    events: &'a mut R,
    started: usize,
}

impl<R: RegistryLayout> FinishOnPanic<'_, R> {
    #[inline]
    fn swap_remaining(&mut self) {
        R::__visit_all(SwapWithDrop {
            events: self.events,
            reached: 0,
            started: &mut self.started,
        });
    }
}

impl<R: RegistryLayout> Drop for FinishOnPanic<'_, R> {
    fn drop(&mut self) {
        self.swap_remaining();
    }
}
