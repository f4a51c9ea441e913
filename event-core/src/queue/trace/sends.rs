//! Sends come in runs from one line. A send only counts, and the senders catch up when a run ends.

use core::mem;
use core::ops::Range;
use core::ptr;
use std::collections::VecDeque;

use super::tally::Tally;
use crate::queue::origin::Origin;
use crate::queue::sieve::{Sieve, Sifted};
use crate::queue::store::Store;
use crate::queue::writer::{StoreWriter, Writer};

pub struct SendTrace {
    /// One for each event that was pending at the last `catch_up`.
    pub(in crate::queue) senders: VecDeque<Origin>,
    /// How many events the store had evicted by then.
    evicted: u64,
    run: SendRun,
    /// The sends of earlier runs.
    tally: Tally,
}

#[derive(Clone, Copy)]
struct SendRun {
    origin: Origin,
    /// What `address` gives for the origin, if the run is open.
    address: usize,
    sends: usize,
}

impl SendRun {
    const CLOSED: Self = Self { origin: Origin::UNKNOWN, address: usize::MAX, sends: 0 };

    fn add_to(self, tally: &mut Tally) {
        if self.sends > 0 {
            tally.add(self.origin, self.sends);
        }
    }
}

#[inline]
fn address(origin: Origin) -> usize {
    origin.location.map_or(0, |location| ptr::from_ref(location).addr())
}

impl SendTrace {
    pub const NEW: Self =
        Self { senders: VecDeque::new(), evicted: 0, run: SendRun::CLOSED, tally: Tally::NEW };

    #[inline]
    pub fn wrap<W>(&mut self, writer: W) -> TracedWriter<'_, W> {
        TracedWriter { writer, trace: self }
    }

    /// Must come before any change to the pending events that is not a send.
    pub fn end_run(&mut self, store: &impl Store) {
        self.catch_up(store.pending_len(), store.evicted());
    }

    fn catch_up(&mut self, pending: usize, evicted: u64) {
        let run = mem::replace(&mut self.run, SendRun::CLOSED);
        run.add_to(&mut self.tally);
        let gone = evicted.saturating_sub(mem::replace(&mut self.evicted, evicted));
        if gone > 0 {
            self.senders.drain(..gone.min(self.senders.len() as u64) as usize);
        }
        self.senders.resize(pending, run.origin);
    }

    /// Moves the senders of the events `taken` to the end of `to`.
    pub(super) fn hand_over(&mut self, taken: Range<usize>, to: &mut VecDeque<Origin>) {
        if to.is_empty() && taken.len() == self.senders.len() {
            mem::swap(to, &mut self.senders);
        } else {
            to.extend(self.senders.drain(taken));
        }
    }

    /// Hears whether each pending event from `start` on is kept, and returns that.
    pub fn sieve(&mut self, start: usize) -> impl FnMut(bool) -> bool {
        let mut senders = Sieve::new(&mut self.senders, start);
        move |is_kept| senders.next(is_kept)
    }

    pub fn tally(&self) -> Tally {
        let mut tally = self.tally.clone();
        self.run.add_to(&mut tally);
        tally
    }

    pub fn restart(&mut self) {
        self.tally.0.clear();
    }

    pub fn shrink_to_fit(&mut self) {
        self.senders.shrink_to_fit();
    }
}

impl Clone for SendTrace {
    fn clone(&self) -> Self {
        Self { senders: self.senders.clone(), tally: self.tally.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.senders.clone_from(&source.senders);
        self.tally.0.clone_from(&source.tally.0);
        (self.evicted, self.run) = (source.evicted, source.run);
    }
}

impl Sifted for VecDeque<Origin> {
    #[inline]
    fn copy(&mut self, from: usize, to: usize) {
        self[to] = self[from];
    }

    fn remove(&mut self, range: Range<usize>) {
        self.drain(range);
    }
}

/// A store's writer, with the trace that it keeps in step.
pub struct TracedWriter<'a, W> {
    writer: W,
    trace: &'a mut SendTrace,
}

impl<W> TracedWriter<'_, W> {
    #[inline]
    fn join_run<E>(&mut self, origin: Origin)
    where
        W: StoreWriter<E>,
    {
        if self.trace.run.address != address(origin) {
            self.trace.catch_up(self.writer.pending_len(), self.writer.evicted());
            self.trace.run = SendRun { origin, address: address(origin), sends: 0 };
        }
    }
}

impl<E, W: StoreWriter<E>> Writer<E> for TracedWriter<'_, W> {
    #[inline]
    fn push(&mut self, event: E, origin: Origin) {
        self.join_run(origin);
        self.trace.run.sends += 1;
        self.writer.push(event, origin);
    }

    #[inline]
    fn try_push(&mut self, event: E, origin: Origin) -> Result<(), E> {
        self.join_run(origin);
        self.writer.try_push(event, origin).inspect(|()| self.trace.run.sends += 1)
    }

    #[inline]
    fn push_all(&mut self, events: impl IntoIterator<Item = E>, origin: Origin) {
        self.join_run(origin);
        let mut count = 0;
        self.writer.push_all(events.into_iter().inspect(|_| count += 1), origin);
        self.trace.run.sends += count;
    }

    fn append_frame(&mut self, events: &mut Vec<E>, origin: Origin) {
        self.join_run(origin);
        self.trace.run.sends += events.len();
        self.writer.append_frame(events, origin);
    }
}
