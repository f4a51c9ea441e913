//! What `Timers` and `Intervals` share: which event is due when.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::hash::{Hash, Hasher};
use core::num::NonZeroU64;

use super::wheel::Wheel;
use crate::Sends;
use crate::queue::{Origin, Writer};

/// How often a search for an id interpolates before it bisects.
const GUESSES: usize = 4;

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
    /// By rising id. Finished timers stay until they outnumber the waiting ones.
    entries: Vec<Entry<E, P>>,
    wheel: Wheel,
    /// The indices of the entries that are due now. Only a panic leaves any between ticks.
    due: Vec<usize>,
    len: usize,
    /// It wraps, and only distances from it matter, so a snapshot can leave it out.
    now: u64,
    next_id: u64,
}

struct Entry<E, P> {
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
        Self { entries: Vec::new(), wheel, due: Vec::new(), len: 0, now: 0, next_id: 0 }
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
    #[inline]
    fn store(&mut self, Row { id, ticks, period, event, origin }: Row<E, P>) {
        if self.wheel.is_full() {
            self.compact(self.len + 1);
        }
        let due = self.now.wrapping_add(ticks);
        self.entries.push(Entry { id, due, period, event: Some(event), origin });
        self.len += 1;
        self.link_next(due);
    }

    #[inline]
    fn link_next(&mut self, due: u64) {
        let index = self.wheel.add();
        if due == self.now { self.due.push(index) } else { self.wheel.link(index, due) }
    }

    /// `fire` gives the event of the entry at an index, and finishes or repeats that entry.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    fn advance(
        &mut self,
        events: &mut impl Sends<E>,
        fire: impl Fn(&mut Self, usize) -> Option<E>,
    ) {
        if !self.due.is_empty() {
            self.send_due(events, &fire);
        }
        self.now = self.now.wrapping_add(1);
        self.wheel.unlink_if(self.now, |index| {
            let is_due = self.entries[index].due == self.now;
            if is_due {
                self.due.push(index);
            }
            is_due
        });
        if !self.due.is_empty() {
            self.send_due(events, &fire);
        }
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
            if let Some(event) = fire(self, index) {
                events.__writer().push(event, self.entries[index].origin);
            }
        }
        self.compact_if_sparse();
    }

    #[inline]
    fn finish(&mut self, index: usize) -> Option<E> {
        let event = self.entries[index].event.take()?;
        self.len -= 1;
        Some(event)
    }

    pub fn cancel(&mut self, id: TimerId) -> Option<E> {
        let event = self.finish(self.find(id)?);
        self.compact_if_sparse();
        event
    }

    pub fn remaining(&self, id: TimerId) -> Option<u64> {
        let entry = &self.entries[self.find(id)?];
        entry.event.is_some().then(|| entry.due.wrapping_sub(self.now))
    }

    /// Ids are spread about evenly, so a guess lands near, and spares bisection's cache misses.
    fn find(&self, id: TimerId) -> Option<usize> {
        let (mut start, mut end) = (0, self.entries.len());
        for _ in 0..GUESSES {
            let entries = &self.entries[start..end];
            let (first, last) = (entries.first()?.id.0, entries.last()?.id.0);
            let offset = id.0.checked_sub(first).filter(|_| id.0 <= last)?;
            let steps = offset.saturating_mul(entries.len() as u64 - 1) / (last - first).max(1);
            let guess = start + steps as usize;
            let found = self.entries[guess].id;
            // Ids differ by at least 1, so the entry is at most this far away.
            let reach = found.0.abs_diff(id.0).min(entries.len() as u64) as usize;
            (start, end) = match found.cmp(&id) {
                Ordering::Equal => return Some(guess),
                Ordering::Less => (guess + 1, end.min(guess + 1 + reach)),
                Ordering::Greater => (start.max(guess.saturating_sub(reach)), guess),
            };
        }
        let place = self.entries[start..end].binary_search_by_key(&id, |entry| entry.id);
        Some(start + place.ok()?)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&mut E) -> bool) {
        for index in 0..self.entries.len() {
            if self.entries[index].event.as_mut().is_some_and(|event| !keep(event)) {
                self.finish(index);
            }
        }
        self.compact_if_sparse();
    }

    #[inline]
    fn compact_if_sparse(&mut self) {
        if self.entries.len() > 2 * self.len {
            self.compact(self.len);
        }
    }

    /// Forgets the finished timers, and sizes the wheel for `count`. It runs no user code.
    fn compact(&mut self, count: usize) {
        self.entries.retain(|entry| entry.event.is_some());
        self.wheel.restart(count);
        self.due.clear();
        (0..self.entries.len()).for_each(|index| self.link_next(self.entries[index].due));
    }

    pub fn clear(&mut self) {
        self.len = 0;
        self.wheel.restart(0);
        self.due.clear();
        self.entries.clear();
    }

    pub fn reset(&mut self) {
        self.next_id = 0;
        self.clear();
    }

    pub fn shrink_to_fit(&mut self) {
        self.compact(self.len);
        self.entries.shrink_to_fit();
        self.wheel.shrink_to_fit();
        self.due.shrink_to_fit();
    }

    /// The waiting timers by rising id. With `next_id`, they are the whole state.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<&E, P>> + Clone {
        let mut waiting =
            self.entries.iter().filter_map(|Entry { id, due, period, event, origin }| {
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
        self.entries.reserve(rows.len());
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
        let entry = &mut self.entries[index];
        let event = entry.event.as_ref()?;
        entry.due = self.now.wrapping_add(entry.period.get());
        self.wheel.link(index, entry.due);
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
