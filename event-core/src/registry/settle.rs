//! Same-frame chains. A round sends to the pending buffers as usual, and what it added is then
//! moved to the end of the readable ones.

use core::borrow::BorrowMut;
use core::error::Error;
use core::fmt::{self, Display, Formatter};

use super::slots::{Family, Fill, Views};
use super::walk::VisitAll;
use super::{Entry, buffer_mut};
use crate::queue::{DoubleBuffer, Store};
use crate::{EventOf, Inbox, Outbox, Queue, Registry};

/// How many names fit in an error that is small and needs no allocator.
const MAX_NAMES: usize = 12;

/// The error of [`settle`](Registry::settle): its last round still sent events.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FeedbackLoop {
    rounds: usize,
    types: usize,
    entries: [Option<&'static Entry>; MAX_NAMES],
}

impl FeedbackLoop {
    /// The names of the events that were still being sent: the first 12, in registry order.
    pub fn events(&self) -> impl Iterator<Item = &'static str> {
        self.entries.iter().flatten().map(|entry| entry.name)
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

pub(super) fn settle<R: Registry>(
    events: &mut R,
    max_rounds: usize,
    mut systems: impl FnMut(Inbox<'_, R>, &mut Outbox<'_, R>),
) -> Result<(), FeedbackLoop> {
    let mut chain = Chain { events, marks: R::__slots() };
    let mut unsettled = FeedbackLoop { rounds: 0, types: 0, entries: [None; MAX_NAMES] };
    loop {
        R::__visit_all(&mut BeginRound(&mut chain));
        {
            let (mut inbox, mut outbox) = chain.events.split();
            R::__visit_all(&mut HideSeen { inbox: &mut inbox, marks: &mut chain.marks });
            systems(inbox, &mut outbox);
        }
        unsettled.rounds += 1;
        unsettled.types = 0;
        let is_last = unsettled.rounds >= max_rounds;
        R::__visit_all(&mut EndRound { chain: &mut chain, unsettled: &mut unsettled, is_last });
        if unsettled.types == 0 {
            return Ok(());
        }
        if is_last {
            return Err(unsettled);
        }
    }
}

#[derive(Default)]
struct Mark {
    /// How many of the held events earlier rounds have read.
    seen: usize,
    /// The pending and the evicted events when the round began.
    pending: usize,
    evicted: u64,
}

struct Marks;

impl Family for Marks {
    type Of<Q: Queue + 'static> = Mark;
}

impl Fill for Marks {
    fn empty<Q: Queue + 'static>() -> Mark {
        Mark::default()
    }
}

struct Chain<'a, R: Registry> {
    events: &'a mut R,
    marks: R::__Slots<Marks>,
}

/// Runs on a panic too, so that coalescing goes on as usual afterwards.
impl<R: Registry> Drop for Chain<'_, R> {
    fn drop(&mut self) {
        R::__visit_all(&mut Unseal(self.events));
    }
}

struct Unseal<'a, R>(&'a mut R);

impl<R: Registry> VisitAll<R> for Unseal<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        buffer_mut::<R, E>(self.0).store_mut().unseal_pending();
    }
}

struct BeginRound<'a, 'b, R: Registry>(&'a mut Chain<'b, R>);

impl<R: Registry> VisitAll<R> for BeginRound<'_, '_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        let store = buffer_mut::<R, E>(self.0.events).store_mut();
        let mark = E::__slot_mut(&mut self.0.marks);
        (mark.pending, mark.evicted) = (store.pending_len(), store.evicted());
        store.seal_pending();
    }
}

struct HideSeen<'a, 'b, R: Registry> {
    inbox: &'a mut Inbox<'b, R>,
    marks: &'a mut R::__Slots<Marks>,
}

impl<'b, R: Registry> VisitAll<R> for HideSeen<'_, 'b, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        let view = E::__slot_mut::<Views<'b>>(self.inbox.views.borrow_mut());
        let mark = E::__slot_mut(self.marks);
        view.start = view.start.max(mark.seen);
        mark.seen = view.held.len();
    }
}

struct EndRound<'a, 'b, R: Registry> {
    chain: &'a mut Chain<'b, R>,
    unsettled: &'a mut FeedbackLoop,
    is_last: bool,
}

impl<R: Registry> VisitAll<R> for EndRound<'_, '_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        let buffer = buffer_mut::<R, E>(self.chain.events);
        let (start, count) = promotable(buffer, E::__slot(&self.chain.marks));
        if count == 0 {
            return;
        }
        if self.is_last {
            if let Some(entry) = self.unsettled.entries.get_mut(self.unsettled.types) {
                *entry = Some(E::__ENTRY);
            }
            buffer.store_mut().merge_pending(start);
        } else {
            buffer.promote(start, count);
        }
        self.unsettled.types += 1;
    }
}

/// Where this round's sends begin among the pending events, and how many the frame has room for.
fn promotable<S: Store>(buffer: &DoubleBuffer<S>, mark: &Mark) -> (usize, usize) {
    let store = buffer.store();
    let evicted = usize::try_from(store.evicted() - mark.evicted).unwrap_or(usize::MAX);
    let start = mark.pending.saturating_sub(evicted);
    let room =
        S::CAPACITY.map_or(usize::MAX, |capacity| capacity.saturating_sub(buffer.frame_len()));
    (start, room.min(store.pending_len() - start))
}
