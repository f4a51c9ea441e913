//! Same-frame chains. A round sends to the pending buffers as usual, and what it added is then
//! moved to the end of the readable ones.

use core::error::Error;
use core::fmt::{self, Display, Formatter};

use super::routing::event_of::{EventOf, buffer, buffer_mut, slot_mut};
use super::routing::layout::RegistryLayout;
use super::routing::listing::Listing;
use super::routing::slots::Each;
use super::routing::walk::{VisitAll, out_of_line};
use super::split::Seen;
use crate::queue::{DoubleBuffer, Store};

/// How many names fit in an error that is small and needs no allocator.
const MAX_NAMES: usize = 12;

/// The error of [`settle`](crate::Registry::settle): its last round still sent events.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FeedbackLoop {
    rounds: usize,
    types: usize,
    listings: [Option<&'static Listing>; MAX_NAMES],
}

impl FeedbackLoop {
    /// The names of the events that were still being sent: the first 12, in registry order.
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

/// `round` runs the systems once, and hides from them what they have seen.
pub(super) fn settle<R: RegistryLayout>(
    events: &mut R,
    max_rounds: usize,
    mut round: impl FnMut(&mut R, &R::__Slots<Seen>),
) -> Result<(), FeedbackLoop> {
    let (mut marks, mut seen) = (R::__fresh::<Each<RoundStart>>(), R::__fresh::<Seen>());
    let sealed = Sealed(events);
    R::__visit_all(BeginSettling { events: &mut *sealed.0, marks: &mut marks });
    let mut unsettled = FeedbackLoop { rounds: 0, types: 0, listings: [None; MAX_NAMES] };
    loop {
        // Inlined, the addresses of every queue would be hoisted out of the loop, and copied back.
        out_of_line(|| round(sealed.0, &seen));
        unsettled.rounds += 1;
        unsettled.types = 0;
        let is_last = unsettled.rounds >= max_rounds;
        let (events, marks, seen) = (&mut *sealed.0, &mut marks, &mut seen);
        R::__visit_all(EndRound { events, marks, seen, unsettled: &mut unsettled, is_last });
        if unsettled.types == 0 {
            return Ok(());
        }
        if is_last {
            return Err(unsettled);
        }
    }
}

/// A queue's pending events plus its evictions when a round began. Less the evictions by the end of
/// the round, it is where that round's sends begin.
#[derive(Default)]
struct RoundStart(u64);

impl RoundStart {
    #[inline(always)]
    fn of(store: &impl Store) -> Self {
        Self(store.evicted().saturating_add(store.pending_len() as u64))
    }
}

/// Marks and seals the queues whose mark is not 0.
struct BeginSettling<'a, R: RegistryLayout> {
    events: &'a mut R,
    marks: &'a mut R::__Slots<Each<RoundStart>>,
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
        *slot_mut::<R, E, Each<RoundStart>>(self.marks) = RoundStart::of(store);
        store.seal_pending();
    }
}

/// Unseals on a panic too, so that coalescing goes on as usual afterwards.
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

struct EndRound<'a, R: RegistryLayout> {
    events: &'a mut R,
    marks: &'a mut R::__Slots<Each<RoundStart>>,
    seen: &'a mut R::__Slots<Seen>,
    unsettled: &'a mut FeedbackLoop,
    is_last: bool,
}

impl<R: RegistryLayout> VisitAll<R> for EndRound<'_, R> {
    const IS_SELECTIVE: bool = true;

    /// An idle queue has only its history, which no round reads, and its mark still holds.
    #[inline(always)]
    fn wants<E: EventOf<R>>(&self) -> bool {
        !buffer::<R, E>(self.events).is_idle()
    }

    #[inline(never)]
    fn visit<E: EventOf<R>>(&mut self) {
        let buffer = buffer_mut::<R, E>(self.events);
        let mark = slot_mut::<R, E, Each<RoundStart>>(self.marks);
        *slot_mut::<R, E, Seen>(self.seen) = buffer.store.held().len();
        let (start, count) = promotable(buffer, mark);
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
        *mark = RoundStart::of(&buffer.store);
        buffer.store.seal_pending();
    }
}

/// Where this round's sends begin among the pending events, and how many the frame has room for.
fn promotable<S: Store>(buffer: &DoubleBuffer<S>, mark: &RoundStart) -> (usize, usize) {
    let store = &buffer.store;
    let start = mark.0.saturating_sub(store.evicted()) as usize;
    let room =
        S::CAPACITY.map_or(usize::MAX, |capacity| capacity.saturating_sub(buffer.frame.len()));
    (start, room.min(store.pending_len() - start))
}
