//! The implementation that `Timers` and `Intervals` share: it stores the timers, and sends each event when
//! it is due.

use alloc::vec::Vec;
use core::hash::{Hash, Hasher};
use core::num::NonZeroU64;
use core::{mem, slice};

use super::wheel::Wheel;
use crate::access::Sends;
use crate::queue::{Origin, Writer};

/// The most timers that may be stored for each waiting timer. Finished timers stay in storage until this
/// ratio is exceeded, and a compaction then removes them.
const MAX_STORED_PER_WAITING: usize = 4;
/// With at most this many waiting timers, a schedule scans them all to find the next one that is due. The
/// ticks until then need not look in the timing wheel. With more timers, the scan would cost more than it
/// saves.
const MAX_TO_SCAN: usize = 16;

/// Identifies a timer within one [`Timers`](crate::Timers) or [`Intervals`](crate::Intervals). Ids are not
/// reused until a `reset`, and they stay valid when the timers are cloned, or serialized and read back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct TimerId(u64);

/// A waiting timer as users can observe it, with the ticks that are left in place of an absolute time. `P`
/// is the type of the period, which is `()` for a timer that fires once.
#[derive(PartialEq, Hash)]
pub struct Row<E, P> {
    pub id: TimerId,
    /// How many ticks are left. It is 0 only if the timer was due, and a panic ended that tick before the
    /// timer's event was sent.
    pub ticks: u64,
    pub period: P,
    pub event: E,
    pub origin: Origin,
}

/// A set of timers with events of type `E`. `P` is the type of a timer's period: `()` for `Timers`, and
/// `NonZeroU64` for `Intervals`.
///
/// User code, such as an event's `clone` or `merge`, may panic. So the fields must be consistent at every
/// point where such code runs.
pub struct Schedule<E, P> {
    /// The timers, sorted by id. Finished timers (sent or cancelled) stay here until `compact` next removes
    /// them.
    timers: Vec<Scheduled<E, P>>,
    wheel: Wheel,
    /// The indices in `timers` of the timers that are due now and have not been sent yet. Between ticks
    /// this is empty, unless a panic interrupted the last tick.
    due: Vec<usize>,
    /// How many of `timers` are still waiting.
    len: usize,
    /// The current tick. The counter wraps, and only differences from it matter, so it is not serialized.
    now: u64,
    /// The value of `now` at which `advance` must next look for due timers. Until then, a tick has nothing
    /// to send and only increments `now`.
    wake: u64,
    next_id: u64,
}

struct Scheduled<E, P> {
    id: TimerId,
    /// The tick at which the event is sent, on the clock `Schedule::now`.
    due: u64,
    period: P,
    /// The event to send, or `None` once the timer has finished: it was cancelled, or has fired and does
    /// not repeat.
    event: Option<E>,
    origin: Origin,
}

/// The iterator over a schedule's waiting timers. A chain of adapters in its place would compile many more
/// functions for each type of event.
struct Rows<'a, E, P> {
    timers: slice::Iter<'a, Scheduled<E, P>>,
    /// How many of `timers` are still to fire. The others have fired or were cancelled, and are not yet removed.
    len: usize,
    now: u64,
}

impl<E, P> Clone for Rows<'_, E, P> {
    fn clone(&self) -> Self {
        Self { timers: self.timers.clone(), len: self.len, now: self.now }
    }
}

impl<'a, E, P: Copy> Iterator for Rows<'a, E, P> {
    type Item = Row<&'a E, P>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.len = self.len.checked_sub(1)?;
        loop {
            let timer = self.timers.next().expect("`len` counts the waiting timers");
            if let Scheduled { id, due, period, event: Some(ref event), origin } = *timer {
                return Some(Row { id, ticks: due.wrapping_sub(self.now), period, event, origin });
            }
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl<E, P: Copy> ExactSizeIterator for Rows<'_, E, P> {}

impl<E, P: Copy> Schedule<E, P> {
    pub const fn new() -> Self {
        let wheel = Wheel::new();
        Self { timers: Vec::new(), wheel, due: Vec::new(), len: 0, now: 0, wake: 0, next_id: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn add(&mut self, ticks: NonZeroU64, period: P, event: E) -> TimerId {
        let id = TimerId(self.next_id);
        self.next_id += 1;
        self.store(Row { id, ticks: ticks.get(), period, event, origin: Origin::caller() });
        id
    }

    /// Stores a timer, whose id must be greater than all the stored ids. Every new or loaded timer goes
    /// through here.
    #[inline(always)]
    fn store(&mut self, Row { id, ticks, period, event, origin }: Row<E, P>) {
        if self.wheel.is_full() {
            self.compact(self.len + 1);
        }
        let due = self.now.wrapping_add(ticks);
        self.timers.push(Scheduled { id, due, period, event: Some(event), origin });
        self.len += 1;
        self.link_next(due);
        self.wake_within(ticks);
    }

    /// Moves `wake`, the time at which ticks start to look for due timers again, earlier if necessary, so
    /// that a timer that is due in `ticks` ticks is not missed.
    #[inline]
    fn wake_within(&mut self, ticks: u64) {
        let idle = self.wake.wrapping_sub(self.now).min(ticks.saturating_sub(1));
        self.wake = self.now.wrapping_add(idle);
    }

    /// Returns how many of the coming ticks are certain to send nothing. It is 0 if there are too many
    /// timers to scan.
    fn idle_ticks(&self) -> u64 {
        if self.len > MAX_TO_SCAN {
            return 0;
        }
        let waiting = self.timers.iter().filter(|timer| timer.event.is_some());
        waiting.map(|timer| timer.due.wrapping_sub(self.now) - 1).min().unwrap_or(u64::MAX)
    }

    /// Adds one more timer to the timing wheel: the first in `self.timers` that the wheel does not have yet,
    /// which is due at the tick `due`. If that is now, the timer goes in the list `self.due` and not in one
    /// of the wheel's slots.
    #[inline]
    fn link_next(&mut self, due: u64) {
        let index = self.wheel.add();
        if due == self.now { self.due.push(index) } else { self.wheel.link(index, due) }
    }

    /// Advances time by one tick, and sends the events that are due. `fire` is given the index of each due
    /// timer. It finishes or reschedules that timer, and returns the event to send, or `None` if the timer
    /// was cancelled.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    fn advance(
        &mut self,
        events: &mut impl Sends<E>,
        fire: impl Fn(&mut Self, usize) -> Option<E>,
    ) {
        if self.now == self.wake {
            self.advance_awake(events, fire);
        } else {
            self.now = self.now.wrapping_add(1);
        }
    }

    /// The slow path of `advance`, for a tick in which a timer may be due.
    #[inline(never)]
    #[cfg_attr(feature = "trace", track_caller)]
    fn advance_awake(
        &mut self,
        events: &mut impl Sends<E>,
        fire: impl Fn(&mut Self, usize) -> Option<E>,
    ) {
        // Send the events that a panic in the previous tick left unsent.
        if !self.due.is_empty() {
            self.send_due(events, &fire);
        }
        self.now = self.now.wrapping_add(1);
        self.wake = self.now;
        self.wheel.unlink_if(self.now, |index| {
            let is_due = self.timers[index].due == self.now;
            if is_due {
                self.due.push(index);
            }
            is_due
        });
        if !self.due.is_empty() {
            self.send_due(events, &fire);
        }
        self.wake = self.now.wrapping_add(self.idle_ticks());
    }

    /// Sends the events of the timers in `self.due`, in the order in which the timers were added. Every
    /// event that a timer sends goes through here.
    #[cfg_attr(feature = "trace", track_caller)]
    fn send_due(
        &mut self,
        events: &mut impl Sends<E>,
        fire: impl Fn(&mut Self, usize) -> Option<E>,
    ) {
        // `pop` needs descending order. Sort and then reverse, since a sort with a comparison closure would
        // be compiled again for each type of event and each type of `events`.
        self.due.sort_unstable();
        self.due.reverse();
        while let Some(index) = self.due.pop() {
            // Check the time again: a timer that a panic left in `self.due` may have been rescheduled
            // since.
            if self.timers[index].due == self.now
                && let Some(event) = fire(self, index)
            {
                events.__writer().push(event, self.timers[index].origin);
            }
        }
        self.compact_if_sparse();
    }

    #[inline]
    fn finish(&mut self, index: usize) -> Option<E> {
        let event = self.timers[index].event.take()?;
        self.len -= 1;
        Some(event)
    }

    pub fn cancel(&mut self, id: TimerId) -> Option<E> {
        let event = self.finish(self.find(id)?);
        self.compact_if_sparse();
        event
    }

    pub fn remaining(&self, id: TimerId) -> Option<u64> {
        Some(self.timers[self.find(id)?].due.wrapping_sub(self.now))
    }

    pub fn reschedule(&mut self, id: TimerId, ticks: NonZeroU64) -> bool {
        let Some(index) = self.find(id) else { return false };
        let due = self.now.wrapping_add(ticks.get());
        let was_due = mem::replace(&mut self.timers[index].due, due);
        if was_due != self.now {
            self.wheel.unlink(index, was_due);
        }
        self.wheel.link(index, due);
        self.wake_within(ticks.get());
        true
    }

    /// Returns the index in `timers` of the timer with this id, or `None` if that timer is not waiting.
    fn find(&self, id: TimerId) -> Option<usize> {
        // The timers added since the last compaction have consecutive ids, so their indices can be computed
        // from the end of the list. Older timers may need a binary search.
        let likely = self.timers.len().wrapping_sub(self.next_id.wrapping_sub(id.0) as usize);
        let index = match self.timers.get(likely) {
            Some(timer) if timer.id == id => likely,
            _ => self.timers.binary_search_by_key(&id, |timer| timer.id).ok()?,
        };
        self.timers[index].event.is_some().then_some(index)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&mut E) -> bool) {
        for index in 0..self.timers.len() {
            if self.timers[index].event.as_mut().is_some_and(|event| !keep(event)) {
                self.finish(index);
            }
        }
        self.compact_if_sparse();
    }

    #[inline]
    fn compact_if_sparse(&mut self) {
        if self.timers.len() > MAX_STORED_PER_WAITING * self.len {
            self.compact(self.len);
        }
    }

    /// Removes the finished timers, and rebuilds the wheel with a size that suits `count` timers. This runs
    /// no user code, so no user's panic can interrupt it.
    fn compact(&mut self, count: usize) {
        self.timers.retain(|timer| timer.event.is_some());
        self.wheel.restart(count);
        self.due.clear();
        (0..self.timers.len()).for_each(|index| self.link_next(self.timers[index].due));
    }

    pub fn clear(&mut self) {
        self.len = 0;
        self.wheel.restart(0);
        self.due.clear();
        self.timers.clear();
    }

    pub fn reset(&mut self) {
        self.next_id = 0;
        self.clear();
    }

    pub fn shrink_to_fit(&mut self) {
        self.compact(self.len);
        self.timers.shrink_to_fit();
        self.wheel.shrink_to_fit();
        self.due.shrink_to_fit();
    }

    /// Returns the waiting timers, sorted by id. Together with `next_id`, they are all that is needed to
    /// rebuild the schedule.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<&E, P>> + Clone {
        Rows { timers: self.timers.iter(), len: self.len, now: self.now }
    }

    /// Makes room for `count` timers in this schedule, which must be empty.
    #[inline]
    fn make_room(&mut self, count: usize) {
        self.timers.reserve(count);
        self.wheel.restart(count);
    }
}

#[cfg(feature = "serde")]
impl<E, P: Copy> Schedule<E, P> {
    pub fn next_id(&self) -> u64 {
        self.next_id
    }

    /// Builds a schedule from deserialized values, or returns the reason why no schedule can have them.
    /// Each item of `times` is `(id, ticks left, period)`, and the items may be in any order. `events` must
    /// have one event for each, in the same order.
    pub fn rebuild(
        next_id: u64,
        times: &[(TimerId, u64, P)],
        events: Vec<E>,
    ) -> Result<Self, &'static str> {
        let order = order_by_id(next_id, times)?;
        let mut unstored = Vec::with_capacity(events.len());
        for event in events {
            unstored.push(Some(event));
        }
        let mut schedule = Self { next_id, ..Self::new() };
        schedule.make_room(times.len());
        for (id, index) in order {
            let (_, ticks, period) = times[index];
            let event = unstored[index].take().expect("`order` has each index once");
            schedule.store(Row { id, ticks, period, event, origin: Origin::UNKNOWN });
        }
        Ok(schedule)
    }
}

/// Returns the id and the index of each of the deserialized `times`, sorted by id. It fails if no schedule
/// can have these ids.
#[cfg(feature = "serde")]
fn order_by_id<P>(
    next_id: u64,
    times: &[(TimerId, u64, P)],
) -> Result<Vec<(TimerId, usize)>, &'static str> {
    /// The largest `next_id` that is accepted from stored data. No real game adds this many timers, and a
    /// counter that starts at or below it cannot overflow in practice.
    const MAX_ID: u64 = 1 << 63;

    let mut order = Vec::from_iter(times.iter().enumerate().map(|(index, time)| (time.0, index)));
    order.sort_unstable();
    if next_id > MAX_ID {
        return Err("impossible timers: `next_id` is out of range");
    }
    if order.last().is_some_and(|(id, _)| id.0 >= next_id) {
        return Err("impossible timers: an id is not below `next_id`");
    }
    if order.windows(2).any(|pair| pair[0].0 == pair[1].0) {
        return Err("impossible timers: two timers have the same id");
    }
    Ok(order)
}

impl<E> Schedule<E, ()> {
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn tick(&mut self, events: &mut impl Sends<E>) {
        self.advance(events, Self::finish);
    }
}

impl<E: Clone> Schedule<E, NonZeroU64> {
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn tick(&mut self, events: &mut impl Sends<E>) {
        self.advance(events, Self::repeat);
    }

    /// Reschedules the interval at `index` for one period from now, and returns a clone of its event.
    /// Returns `None` if the interval was cancelled.
    #[inline]
    fn repeat(&mut self, index: usize) -> Option<E> {
        let timer = &mut self.timers[index];
        let event = timer.event.as_ref()?;
        timer.due = self.now.wrapping_add(timer.period.get());
        self.wheel.link(index, timer.due);
        Some(event.clone())
    }
}

impl<E: Clone, P: Copy> Schedule<E, P> {
    pub fn copy_from(&mut self, source: &Self) {
        self.clear();
        self.next_id = source.next_id;
        self.make_room(source.len);
        for Row { id, ticks, period, event, origin } in source.rows() {
            self.store(Row { id, ticks, period, event: event.clone(), origin });
        }
    }
}

impl<E: PartialEq, P: Copy + PartialEq> PartialEq for Schedule<E, P> {
    fn eq(&self, other: &Self) -> bool {
        (self.len, self.next_id) == (other.len, other.next_id) && self.rows().eq(other.rows())
    }
}

impl<E: Hash, P: Copy + Hash> Hash for Schedule<E, P> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.len, self.next_id).hash(state);
        for row in self.rows() {
            row.hash(state);
        }
    }
}

/// Converts a delay or a period to a non-zero number of ticks, by treating 0 as 1.
#[inline]
pub fn at_least_one(ticks: u64) -> NonZeroU64 {
    NonZeroU64::new(ticks).unwrap_or(NonZeroU64::MIN)
}
