//! Implements `settle`, which runs a chain of events to its end within one frame.
//!
//! A *round* is one call of the user's systems. It sends to the pending buffers as usual, and the events
//! that it added are then moved to the end of the readable ones. Events that were pending before the
//! round are *sealed*, which means that a coalescing queue does not merge the round's events into them.

use core::error::Error;
use core::fmt::{self, Display, Formatter};

use super::routing::event_of::{EventOf, buffer, buffer_mut, slot_mut};
use super::routing::layout::RegistryLayout;
use super::routing::listing::Listing;
use super::routing::slots::Each;
use super::routing::walk::{VisitAll, out_of_line};
use super::split::Seen;
use crate::queue::{DoubleBuffer, Store};

/// The most event names that a `FeedbackLoop` stores. The limit keeps the error small, and it needs no
/// allocator.
const MAX_NAMES: usize = 12;

/// The error of [`settle`](crate::Registry::settle): the systems still sent events in the last round that was
/// allowed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FeedbackLoop {
    rounds: usize,
    /// How many event types the last round sent. It can be more than `listings` has room for.
    types: usize,
    listings: [Option<&'static Listing>; MAX_NAMES],
}

impl FeedbackLoop {
    /// Returns the names of the events that the last round still sent, in the order of the registry's
    /// fields. Only the first 12 are kept.
    pub fn events(&self) -> impl Iterator<Item = &'static str> {
        self.listings.iter().flatten().map(|listing| listing.name)
    }

    /// How many rounds ran.
    #[must_use]
    pub fn rounds(&self) -> usize {
        self.rounds
    }
}

impl Display for FeedbackLoop {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "events did not settle; round {} still sent", self.rounds)?;
        for (index, name) in self.events().enumerate() {
            write!(f, "{} `{name}`", if index == 0 { "" } else { "," })?;
        }
        if self.types > MAX_NAMES {
            write!(f, " and {} more", self.types - MAX_NAMES)?;
        }
        Ok(())
    }
}

impl Error for FeedbackLoop {}

/// Calls `round` until it sends nothing that can become readable, or `max_rounds` have run. `round` must run
/// the systems once. Its second argument says, for each queue, how many of the held (history and readable)
/// events to hide from the systems because earlier rounds have seen them.
pub(super) fn settle<R: RegistryLayout>(
    events: &mut R,
    max_rounds: usize,
    mut round: impl FnMut(&mut R, &R::__Slots<Seen>),
) -> Result<(), FeedbackLoop> {
    let mut round_starts = R::__fresh::<Each<RoundStart>>();
    let mut seen = R::__fresh::<Seen>();
    let sealed = Sealed(events);
    R::__visit_all(BeginSettling { events: &mut *sealed.0, round_starts: &mut round_starts });
    let mut unsettled = FeedbackLoop { rounds: 0, types: 0, listings: [None; MAX_NAMES] };
    loop {
        // If the round were inlined, the compiler would compute the addresses of all queues before the
        // loop, and then copy them back in for each round, which is slower.
        out_of_line(|| round(sealed.0, &seen));
        unsettled.rounds += 1;
        unsettled.types = 0;
        let is_last = unsettled.rounds >= max_rounds;
        let (events, round_starts, seen) = (&mut *sealed.0, &mut round_starts, &mut seen);
        R::__visit_all(EndRound { events, round_starts, seen, unsettled: &mut unsettled, is_last });
        if unsettled.types == 0 {
            return Ok(());
        }
        if is_last {
            return Err(unsettled);
        }
    }
}

/// Remembers where a round's sends begin among a queue's pending events.
///
/// The value is the number of pending events plus the number of evicted events, both taken when the round
/// began. A plain index would go stale, because a full `DropOldest` ring evicts events from the front.
/// Subtracting the store's eviction count after the round gives the right index.
#[derive(Default)]
struct RoundStart(u64);

impl RoundStart {
    #[inline(always)]
    fn of(store: &impl Store) -> Self {
        Self(store.evicted().saturating_add(store.pending_len() as u64))
    }
}

/// A visitor that prepares each queue for the first round of `settle`. It notes where the round's sends will
/// begin (the `RoundStart`), and seals the pending events so that no send is merged into them. It skips the
/// queues whose `RoundStart` would be the default of 0.
struct BeginSettling<'a, R: RegistryLayout> {
    events: &'a mut R,
    round_starts: &'a mut R::__Slots<Each<RoundStart>>,
}

impl<R: RegistryLayout> VisitAll<R> for BeginSettling<'_, R> {
    const IS_SELECTIVE: bool = true;

    #[inline(always)]
    fn wants<E: EventOf<R>>(&self) -> bool {
        RoundStart::of(&buffer::<R, E>(self.events).store).0 > 0
    }

    #[inline]
    fn visit<E: EventOf<R>>(&mut self) {
        let store = &mut buffer_mut::<R, E>(self.events).store;
        *slot_mut::<R, E, Each<RoundStart>>(self.round_starts) = RoundStart::of(store);
        store.seal_pending();
    }
}

/// A guard that undoes `seal_pending` on every queue when `settle` returns or panics, so that a coalescing
/// queue again merges later sends into the events that are already pending.
struct Sealed<'a, R: RegistryLayout>(&'a mut R);

impl<R: RegistryLayout> Drop for Sealed<'_, R> {
    fn drop(&mut self) {
        R::__visit_all(Unseal(self.0));
    }
}

struct Unseal<'a, R>(&'a mut R);

impl<R: RegistryLayout> VisitAll<R> for Unseal<'_, R> {
    #[inline]
    fn visit<E: EventOf<R>>(&mut self) {
        buffer_mut::<R, E>(self.0).store.unseal_pending();
    }
}

/// A visitor that ends a round of `settle` (one run of the systems) for each queue. It makes the events that
/// the round sent readable, or leaves them pending if the round was the last one allowed. It also counts the
/// types that were sent, in `unsettled`.
struct EndRound<'a, R: RegistryLayout> {
    events: &'a mut R,
    round_starts: &'a mut R::__Slots<Each<RoundStart>>,
    seen: &'a mut R::__Slots<Seen>,
    unsettled: &'a mut FeedbackLoop,
    is_last: bool,
}

impl<R: RegistryLayout> VisitAll<R> for EndRound<'_, R> {
    const IS_SELECTIVE: bool = true;

    /// Skips idle queues, which have no pending or readable events. Such a queue has at most events of
    /// earlier frames, which no round reads, and its `RoundStart` is still correct.
    #[inline(always)]
    fn wants<E: EventOf<R>>(&self) -> bool {
        !buffer::<R, E>(self.events).is_idle()
    }

    #[inline(never)]
    fn visit<E: EventOf<R>>(&mut self) {
        let buffer = buffer_mut::<R, E>(self.events);
        let round_start = slot_mut::<R, E, Each<RoundStart>>(self.round_starts);
        *slot_mut::<R, E, Seen>(self.seen) = buffer.store.held().len();
        let (start, count) = promotable(buffer, round_start);
        if count > 0 {
            if self.is_last {
                if let Some(listing) = self.unsettled.listings.get_mut(self.unsettled.types) {
                    *listing = Some(E::__LISTING);
                }
                buffer.merge_pending(start);
            } else {
                buffer.promote(start, count);
            }
            self.unsettled.types += 1;
        }
        *round_start = RoundStart::of(&buffer.store);
        buffer.store.seal_pending();
    }
}

/// Returns the index at which this round's sends begin among the pending events, and how many of those
/// sends the frame has room for.
fn promotable<S: Store>(buffer: &DoubleBuffer<S>, round_start: &RoundStart) -> (usize, usize) {
    let store = &buffer.store;
    let start = round_start.0.saturating_sub(store.evicted()) as usize;
    let room =
        S::CAPACITY.map_or(usize::MAX, |capacity| capacity.saturating_sub(buffer.frame.len()));
    (start, room.min(store.pending_len() - start))
}
