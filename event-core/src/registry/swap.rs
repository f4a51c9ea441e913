//! Ends the frame for every queue, even if an event's `Drop` panics on the way. A queue that was left
//! out would deliver its events a second time.

use core::mem::{forget, needs_drop};

use super::routing::event_of::{EventOf, buffer, buffer_mut};
use super::routing::layout::RegistryLayout;
use super::routing::walk::VisitAll;

#[inline]
pub(super) fn swap<R: RegistryLayout>(events: &mut R) {
    R::__visit_all(PlainData(events));
    if R::__NEEDS_DROP {
        let mut guard = FinishOnPanic { events, started: 0 };
        guard.go_on();
        forget(guard);
    }
}

struct PlainData<'a, R>(&'a mut R);

impl<R: RegistryLayout> VisitAll<R> for PlainData<'_, R> {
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

/// Swaps the queues that it reaches, beyond those that an earlier walk has started on.
struct WithDrop<'a, R> {
    events: &'a mut R,
    reached: usize,
    started: &'a mut usize,
}

impl<R: RegistryLayout> VisitAll<R> for WithDrop<'_, R> {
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

struct FinishOnPanic<'a, R: RegistryLayout> {
    events: &'a mut R,
    started: usize,
}

impl<R: RegistryLayout> FinishOnPanic<'_, R> {
    #[inline]
    fn go_on(&mut self) {
        R::__visit_all(WithDrop { events: self.events, reached: 0, started: &mut self.started });
    }
}

impl<R: RegistryLayout> Drop for FinishOnPanic<'_, R> {
    fn drop(&mut self) {
        self.go_on();
    }
}
