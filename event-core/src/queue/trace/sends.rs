//! The half of the trace that covers a queue's pending events.
//!
//! A *run* is a series of consecutive sends from the same line of code. To keep sending cheap, a send
//! only increments the count of the current run. The list with the sender of each pending event is
//! brought up to date when the run ends.

use core::mem;
use core::ops::Range;
use core::ptr;
use std::collections::VecDeque;

use super::tally::Tally;
use crate::queue::origin::Origin;
use crate::queue::sieve::{Sieve, Sifted};
use crate::queue::store::Store;
use crate::queue::writer::{StoreWriter, Writer};

/// Records which line of code sent each pending event of a queue, and how many events each line has sent.
pub struct SendTrace {
    /// The line of code that sent each pending event, oldest first. It is not updated at each send, so it
    /// covers only the events that were pending at the last call of `catch_up`.
    pub(in crate::queue) senders: VecDeque<Origin>,
    /// How many pending events the queue had dropped to make room for newer ones, as of the last call of
    /// `catch_up`. Only a `DropOldest` ring does that.
    evicted: u64,
    run: SendRun,
    /// How many events each line of code has sent. The latest consecutive sends from one line are still
    /// counted in `run`, and not here.
    tally: Tally,
}

/// A series of consecutive sends from the same line of code.
#[derive(Clone, Copy)]
struct SendRun {
    origin: Origin,
    /// The memory address of the source location in `origin`. It is cached so that one comparison tells
    /// whether a send comes from the same line. In `CLOSED`, it is a value that matches no origin.
    address: usize,
    sends: usize,
}

impl SendRun {
    /// The placeholder for when no series of sends is being counted. It matches no line of code, so the next
    /// send starts a new series.
    const CLOSED: Self = Self { origin: Origin::UNKNOWN, address: usize::MAX, sends: 0 };

    fn add_to(self, tally: &mut Tally) {
        if self.sends > 0 {
            tally.add(self.origin, self.sends);
        }
    }
}

/// Returns the address of the origin's `Location`, or 0 if it has none. An address is cheaper to compare
/// than a file name and a line.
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

    /// Ends the current run (consecutive sends from one line of code), and updates `senders` to have one
    /// entry for each pending event in `store`. Call this before changing the pending events in any way other
    /// than a send.
    pub fn end_run(&mut self, store: &impl Store) {
        self.catch_up(store.pending_len(), store.evicted());
    }

    /// Ends the current run (consecutive sends from one line of code), and updates `senders`. `pending` is
    /// how many events are pending now, and `evicted` is how many a full ring has dropped in all to make
    /// room. The entries of newly dropped events are removed, and each new pending event gets the run's line
    /// as its sender.
    fn catch_up(&mut self, pending: usize, evicted: u64) {
        let run = mem::replace(&mut self.run, SendRun::CLOSED);
        run.add_to(&mut self.tally);
        let gone = evicted.saturating_sub(mem::replace(&mut self.evicted, evicted));
        if gone > 0 {
            self.senders.drain(..gone.min(self.senders.len() as u64) as usize);
        }
        self.senders.resize(pending, run.origin);
    }

    /// Removes the senders (lines of code) of the pending events at the indices `taken` from this trace, and
    /// appends them to `to`.
    pub(super) fn hand_over(&mut self, taken: Range<usize>, to: &mut VecDeque<Origin>) {
        if to.is_empty() && taken.len() == self.senders.len() {
            mem::swap(to, &mut self.senders);
        } else {
            to.extend(self.senders.drain(taken));
        }
    }

    /// Returns a function that keeps `senders` in step while pending events are being removed. Call it once
    /// for each pending event from index `start` on, in order, with `true` if the event is kept. It removes
    /// the sender's entry for each event that is not kept, and returns its argument.
    pub fn sieve(&mut self, start: usize) -> impl FnMut(bool) -> bool {
        let mut senders = Sieve::new(&mut self.senders, start);
        move |is_kept| senders.next(is_kept)
    }

    pub fn tally(&self) -> Tally {
        let mut tally = self.tally.clone();
        self.run.add_to(&mut tally);
        tally
    }

    /// Forgets how many events each line of code has sent, and which lines sent the pending events. Loading a
    /// queue fills it without any send, so the loaded events would otherwise seem to come from those lines.
    pub fn restart(&mut self) {
        self.senders.clear();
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

/// Wraps the writer that adds events to a queue's storage, and records in `trace` which line of code made
/// each send.
pub struct TracedWriter<'a, W> {
    writer: W,
    trace: &'a mut SendTrace,
}

impl<W> TracedWriter<'_, W> {
    /// Makes the current run (consecutive sends from one line of code) a run from the line `origin`. If it is
    /// from another line, that run is ended and a new one starts.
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
