use core::ops::Range;
use core::panic::Location;
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::sends::SendTrace;
use super::tally::Tally;
use crate::queue::origin::Origin;
use crate::queue::sieve::Sieve;

pub struct ReadTrace {
    /// One for each held event.
    senders: VecDeque<Origin>,
    /// How many events went away with no read.
    pub unread: u64,
    /// The calls of `retain` that consumed events.
    pub consumed: Tally,
    reads: Mutex<ReadMarks>,
}

/// What a read through `&self` changes.
struct ReadMarks {
    /// From this place on, all held events were read. That covers most reads.
    all_read_from: usize,
    /// For the events before it, as far as any was read.
    is_read: VecDeque<bool>,
    tally: Tally,
}

/// Where a view notes that it was read.
#[derive(Clone, Copy)]
pub struct ReadNotes<'a>(Option<&'a ReadTrace>);

impl ReadTrace {
    #[expect(clippy::declare_interior_mutable_const, reason = "each use is a new trace")]
    pub const NEW: Self = Self {
        senders: VecDeque::new(),
        unread: 0,
        consumed: Tally::NEW,
        reads: Mutex::new(ReadMarks {
            is_read: VecDeque::new(),
            all_read_from: 0,
            tally: Tally::NEW,
        }),
    };

    /// The trace of events that were deserialized.
    #[cfg(feature = "serde")]
    pub fn of_unknown(held: usize) -> Self {
        let mut trace = Self::NEW;
        let (senders, reads) = trace.parts();
        senders.resize(held, Origin::UNKNOWN);
        reads.all_read_from = held;
        trace
    }

    #[inline]
    pub fn notes(&self) -> ReadNotes<'_> {
        ReadNotes(Some(self))
    }

    /// No user code runs under the lock, so poison means nothing.
    fn lock(&self) -> MutexGuard<'_, ReadMarks> {
        self.reads.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn parts(&mut self) -> (&mut VecDeque<Origin>, &mut ReadMarks) {
        (&mut self.senders, self.reads.get_mut().unwrap_or_else(PoisonError::into_inner))
    }

    /// The pending events `taken` become readable.
    pub fn take_over(&mut self, sent: &mut SendTrace, taken: Range<usize>) {
        let (senders, reads) = self.parts();
        reads.is_read.truncate(reads.all_read_from);
        if reads.all_read_from < senders.len() {
            reads.is_read.resize(reads.all_read_from, false);
            reads.is_read.resize(senders.len(), true);
        }
        sent.hand_over(taken, senders);
        reads.all_read_from = senders.len();
    }

    /// All held events go away but the newest `count`.
    pub fn keep_newest(&mut self, count: usize) {
        let (senders, reads) = self.parts();
        let gone = senders.len().saturating_sub(count);
        senders.drain(..gone);
        let mut unread = gone.min(reads.all_read_from);
        reads.all_read_from -= unread;
        if !reads.is_read.is_empty() {
            let flags = reads.is_read.drain(..gone.min(reads.is_read.len()));
            unread -= flags.take(unread).filter(|&is_read| is_read).count();
        }
        self.lose(unread);
    }

    /// Counts events that go away unread.
    pub fn lose(&mut self, count: usize) {
        self.unread = self.unread.saturating_add(count as u64);
    }

    /// The held events from `len` on, which were read, go away.
    pub fn truncate(&mut self, len: usize) {
        self.senders.truncate(len);
    }

    /// Hears whether the `retain` at `origin` keeps each held event from `start` on, and returns that.
    pub fn sieve(&mut self, start: usize, origin: Origin) -> impl FnMut(bool) -> bool {
        let (mut senders, consumed) = (Sieve::new(&mut self.senders, start), &mut self.consumed);
        move |is_kept| {
            if !is_kept {
                consumed.add(origin, 1);
            }
            senders.next(is_kept)
        }
    }

    /// The senders of the last `count` held events.
    pub fn newest_senders(
        &self,
        count: usize,
    ) -> impl ExactSizeIterator<Item = Option<&'static Location<'static>>> {
        self.senders.range(self.senders.len() - count..).map(|origin| origin.location)
    }

    pub fn tally(&self) -> Tally {
        self.lock().tally.clone()
    }

    pub fn restart(&mut self) {
        self.unread = 0;
        self.consumed.0.clear();
        self.parts().1.tally.0.clear();
    }

    pub fn shrink_to_fit(&mut self) {
        let (senders, reads) = self.parts();
        senders.shrink_to_fit();
        reads.is_read.shrink_to_fit();
    }
}

impl Clone for ReadTrace {
    fn clone(&self) -> Self {
        let mut trace = Self::NEW;
        trace.clone_from(self);
        trace
    }

    fn clone_from(&mut self, source: &Self) {
        self.unread = source.unread;
        self.consumed.0.clone_from(&source.consumed.0);
        let ((senders, reads), source_reads) = (self.parts(), source.lock());
        senders.clone_from(&source.senders);
        reads.is_read.clone_from(&source_reads.is_read);
        reads.all_read_from = source_reads.all_read_from;
        reads.tally.0.clone_from(&source_reads.tally.0);
    }
}

impl ReadNotes<'_> {
    pub const NONE: Self = Self(None);

    /// Notes that the code at `origin` was given these of the held events.
    pub fn note(self, events: Range<usize>, origin: Origin) {
        let Some(trace) = self.0 else { return };
        let reads = &mut *trace.lock();
        reads.tally.add(origin, events.len());
        if events.end >= reads.all_read_from {
            reads.all_read_from = reads.all_read_from.min(events.start);
        } else {
            reads.is_read.resize(reads.is_read.len().max(events.end), false);
            reads.is_read.range_mut(events).for_each(|is_read| *is_read = true);
        }
    }
}
