//! `Intervals`, whose events are each sent repeatedly.

use core::num::NonZeroU64;

use super::api::schedule_api;
use super::schedule::{Row, Schedule, TimerId, at_least_one};
use crate::access::Sends;

/// Events that are sent repeatedly, each with its own period in ticks, until they are cancelled.
///
/// This type has the same methods and costs as [`Timers`](crate::Timers). Like timers, intervals belong in
/// the state that a rollback copies and restores.
///
/// # Example: poison that hurts until it is cured
///
/// ```
/// use event_core::{EventQueue, Intervals};
///
/// let (mut intervals, mut queue) = (Intervals::new(), EventQueue::new());
/// let poison = intervals.every(3, "ouch");
/// (0..7).for_each(|_| intervals.tick(&mut queue));
/// assert_eq!(intervals.remaining(poison), Some(2));
///
/// intervals.cancel(poison);
/// (0..7).for_each(|_| intervals.tick(&mut queue));
/// queue.swap_buffers();
/// assert_eq!(queue.read(), ["ouch", "ouch"]);
/// ```
pub struct Intervals<E>(pub(crate) Schedule<E, NonZeroU64>);

impl<E: Clone> Intervals<E> {
    /// Schedules a clone of `event` to be sent by every `ticks`-th call of [`tick`](Self::tick) from now,
    /// and returns an id that stays the same however often the event is sent. A `ticks` of 0 counts as 1.
    /// Events that are due together are sent in the order they were added.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn every(&mut self, ticks: u64, event: E) -> TimerId {
        let period = at_least_one(ticks);
        self.0.add(period, period, event)
    }

    /// Advances time by one tick and sends the events that are due.
    ///
    /// If cloning or sending an event panics, that interval loses this one send and keeps running. The next
    /// call first sends the rest of this tick's events.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn tick(&mut self, events: &mut impl Sends<E>) {
        self.0.tick(events);
    }
}

schedule_api!(Intervals, every, Interval);

/// One interval, as `Debug` shows it and as the old serialized form of `Intervals`, `V1`, stores it.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
#[cfg_attr(not(feature = "serde"), expect(dead_code, reason = "only `Debug` reads the fields"))]
pub(crate) struct Interval<E> {
    pub id: TimerId,
    pub ticks: u64,
    pub period: NonZeroU64,
    pub event: E,
}

impl<E> From<Row<E, NonZeroU64>> for Interval<E> {
    fn from(Row { id, ticks, period, event, .. }: Row<E, NonZeroU64>) -> Self {
        Self { id, ticks, period, event }
    }
}
