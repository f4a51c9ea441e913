//! `Timers`, whose events are each sent once.

use super::api::schedule_api;
use super::schedule::{Row, Schedule, TimerId, at_least_one};
use crate::access::Sends;

/// Events that wait for a number of ticks before they are sent. To repeat one, use
/// [`Intervals`](crate::Intervals).
///
/// Adding a timer and ticking take constant time. Cancelling or rescheduling a timer takes at most
/// logarithmic time. All these costs are amortized. Up to 2³¹ timers can wait at once.
///
/// Timers are plain data, so keep them in the state that a rollback copies and restores.
///
/// ```
/// use event_core::prelude::*;
///
/// let mut timers = Timers::new();
/// let mut queue = EventQueue::new();
/// timers.after(2, "respawn");
/// let fuse = timers.after(1, "explode");
/// assert_eq!(timers.cancel(fuse), Some("explode"));
///
/// timers.tick(&mut queue);
/// timers.tick(&mut queue);
/// queue.swap_buffers();
/// assert_eq!(queue.read(), ["respawn"]);
/// ```
pub struct Timers<E>(pub(crate) Schedule<E, ()>);

impl<E> Timers<E> {
    /// Schedules `event` to be sent by the `ticks`-th call of [`tick`](Self::tick) from now, and returns
    /// the new timer's id. A `ticks` of 0 counts as 1. Events that are due together are sent in the order
    /// they were added.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn after(&mut self, ticks: u64, event: E) -> TimerId {
        self.0.add(at_least_one(ticks), (), event)
    }

    /// Advances time by one tick and sends the events that are due.
    ///
    /// If a send panics, for example in an event's `merge`, the next call first sends the rest of this
    /// tick's events.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn tick(&mut self, events: &mut impl Sends<E>) {
        self.0.tick(events);
    }
}

schedule_api!(Timers, after, Timer);

/// One timer, as `Debug` shows it and as the old serialized form of `Timers`, `V1`, stores it.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
#[cfg_attr(not(feature = "serde"), expect(dead_code, reason = "only `Debug` reads the fields"))]
pub(crate) struct Timer<E> {
    pub id: TimerId,
    pub ticks: u64,
    pub event: E,
}

impl<E> From<Row<E, ()>> for Timer<E> {
    fn from(Row { id, ticks, period: (), event, .. }: Row<E, ()>) -> Self {
        Self { id, ticks, event }
    }
}
