//! What `Timers` and `Intervals` share: which event is due when.

use alloc::vec::Vec;
use core::hash::{Hash, Hasher};
use core::mem;
use core::num::NonZeroU64;

use super::wheel::Wheel;
use crate::access::Sends;
use crate::queue::{Origin, Writer};

/// Finished timers are forgotten once there are this many stored for each that waits.
const MAX_STORED: usize = 4;
/// Up to this many timers, a search for the next one costs less than the idle ticks that it saves.
const FEW: usize = 16;

/// Names a timer of one [`Timers`](crate::Timers) or [`Intervals`](crate::Intervals). Ids are not
/// reused until a `reset`, and they stay valid in clones and serialized copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct TimerId(u64);

/// A waiting timer as users can observe it. `P` is `()` for a timer that fires once.
#[derive(PartialEq, Hash)]
pub struct Row<E, P> {
    pub id: TimerId,
    /// 0 if a panic cut its tick short.
    pub ticks: u64,
    pub period: P,
    pub event: E,
    pub origin: Origin,
}

/// It is valid wherever user code runs, since that may panic.
pub struct Schedule<E, P> {
    /// By rising id. Finished timers stay until the next compaction.
    timers: Vec<Scheduled<E, P>>,
    wheel: Wheel,
    /// The indices of the timers that are due now. Only a panic leaves any between ticks.
    due: Vec<usize>,
    len: usize,
    /// It wraps, and only distances from it matter, so a snapshot can leave it out.
    now: u64,
    /// Until `now` is this, a tick has nothing to send.
    wake: u64,
    next_id: u64,
}

struct Scheduled<E, P> {
    id: TimerId,
    due: u64,
    period: P,
    /// `None` once the timer has finished.
    event: Option<E>,
    origin: Origin,
}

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

    /// The one way in. The id must be above all that are stored.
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

    #[inline]
    fn wake_within(&mut self, ticks: u64) {
        let idle = self.wake.wrapping_sub(self.now).min(ticks.saturating_sub(1));
        self.wake = self.now.wrapping_add(idle);
    }

    /// How many ticks from now surely send nothing.
    fn idle_ticks(&self) -> u64 {
        if self.len > FEW {
            return 0;
        }
        let waiting = self.timers.iter().filter(|timer| timer.event.is_some());
        waiting.map(|timer| timer.due.wrapping_sub(self.now) - 1).min().unwrap_or(u64::MAX)
    }

    #[inline]
    fn link_next(&mut self, due: u64) {
        let index = self.wheel.add();
        if due == self.now { self.due.push(index) } else { self.wheel.link(index, due) }
    }

    /// `fire` gives the event of the timer at an index, and finishes or repeats that timer.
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

    #[inline(never)]
    #[cfg_attr(feature = "trace", track_caller)]
    fn advance_awake(
        &mut self,
        events: &mut impl Sends<E>,
        fire: impl Fn(&mut Self, usize) -> Option<E>,
    ) {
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

    /// The one way out to a queue.
    #[cfg_attr(feature = "trace", track_caller)]
    fn send_due(
        &mut self,
        events: &mut impl Sends<E>,
        fire: impl Fn(&mut Self, usize) -> Option<E>,
    ) {
        // With a closure, the sort would be compiled anew for each event and each sink.
        self.due.sort_unstable();
        self.due.reverse();
        while let Some(index) = self.due.pop() {
            // One that a panic left here may have been rescheduled since.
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

    /// The index of a timer that is waiting.
    fn find(&self, id: TimerId) -> Option<usize> {
        // The ids of those added since the last compaction have no gaps.
        let guess = self.timers.len().wrapping_sub(self.next_id.wrapping_sub(id.0) as usize);
        let index = match self.timers.get(guess) {
            Some(timer) if timer.id == id => guess,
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
        if self.timers.len() > MAX_STORED * self.len {
            self.compact(self.len);
        }
    }

    /// Forgets the finished timers, and sizes the wheel for `count`. It runs no user code.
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

    /// The waiting timers by rising id. With `next_id`, they are the whole state.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<&E, P>> + Clone {
        let mut waiting =
            self.timers.iter().filter_map(|Scheduled { id, due, period, event, origin }| {
                let ticks = due.wrapping_sub(self.now);
                Some(Row {
                    id: *id,
                    ticks,
                    period: *period,
                    event: event.as_ref()?,
                    origin: *origin,
                })
            });
        (0..self.len).map(move |_| waiting.next().expect("`len` counts the waiting timers"))
    }

    /// Stores rows with rising ids in an empty schedule.
    fn fill(&mut self, rows: impl ExactSizeIterator<Item = Row<E, P>>) {
        self.timers.reserve(rows.len());
        self.wheel.restart(rows.len());
        rows.for_each(|row| self.store(row));
    }
}

#[cfg(feature = "serde")]
impl<E, P: Copy> Schedule<E, P> {
    /// No game adds this many timers, and below it the counter cannot overflow.
    const MAX_ID: u64 = 1 << 63;

    pub fn next_id(&self) -> u64 {
        self.next_id
    }

    /// The schedule with this `next_id` and these `timers`, in any order, or why there is none. Each
    /// is its id, its ticks and its period, with its event.
    pub fn rebuild(
        next_id: u64,
        timers: impl Iterator<Item = ((TimerId, u64, P), E)>,
    ) -> Result<Self, &'static str> {
        let origin = Origin::UNKNOWN;
        let row = |((id, ticks, period), event)| Row { id, ticks, period, event, origin };
        let mut rows = Vec::from_iter(timers.map(row));
        rows.sort_unstable_by_key(|row| row.id);
        if next_id > Self::MAX_ID {
            return Err("impossible timers: `next_id` is out of range");
        }
        if rows.last().is_some_and(|row| row.id.0 >= next_id) {
            return Err("impossible timers: an id is not below `next_id`");
        }
        if rows.windows(2).any(|pair| pair[0].id == pair[1].id) {
            return Err("impossible timers: two timers have the same id");
        }
        let mut schedule = Self { next_id, ..Self::new() };
        schedule.fill(rows.into_iter());
        Ok(schedule)
    }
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
        self.fill(source.rows().map(|Row { id, ticks, period, event, origin }| Row {
            id,
            ticks,
            period,
            event: event.clone(),
            origin,
        }));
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
        self.rows().for_each(|row| row.hash(state));
    }
}

/// A delay or a period: 0 counts as 1.
#[inline]
pub fn at_least_one(ticks: u64) -> NonZeroU64 {
    NonZeroU64::new(ticks).unwrap_or(NonZeroU64::MIN)
}
