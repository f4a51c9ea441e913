//! The half of the trace that covers a queue's held events.

use core::ops::Range;
use core::panic::Location;
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::sends::SendTrace;
use super::tally::Tally;
use crate::queue::origin::Origin;
use crate::queue::sieve::Sieve;

/// Records which line of code sent each held (history or readable) event of a queue, which of those events
/// were read, and which lines read events or removed them with `retain`.
pub struct ReadTrace {
    /// The line of code that sent each held (history or readable) event, oldest first.
    senders: VecDeque<Origin>,
    /// How many events left the queue without having been read.
    pub unread: u64,
    /// How many events each call site of `retain` has removed.
    pub consumed: Tally,
    reads: Mutex<ReadMarks>,
}

/// The part of the trace that a read updates. It is kept behind a mutex, because a read has only `&self`.
struct ReadMarks {
    /// Among the queue's held (history and readable) events, every one from this index on has been read. Most
    /// reads extend to the newest event, so they only need to lower this index.
    all_read_from: usize,
    /// Whether each of the queue's events before the index `all_read_from` has been read. Events beyond the
    /// end of this list, but before `all_read_from`, are unread.
    is_read: VecDeque<bool>,
    /// How many events each line of code has read.
    tally: Tally,
}

/// A handle through which a `View` records reads in its queue's trace. It is `None` for events that come
/// from a plain slice.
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

    /// Creates the trace of a deserialized queue with `held` history and readable events, which have no known
    /// sender and count as unread.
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

    /// Locks the record of reads. It ignores poisoning, because no user code runs while the lock is held.
    fn lock(&self) -> MutexGuard<'_, ReadMarks> {
        self.reads.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn parts(&mut self) -> (&mut VecDeque<Origin>, &mut ReadMarks) {
        (&mut self.senders, self.reads.get_mut().unwrap_or_else(PoisonError::into_inner))
    }

    /// Records that the pending events at the indices `taken` have become readable: moves their senders
    /// here from `sent`, and notes the events as unread.
    pub fn take_over(&mut self, sent: &mut SendTrace, taken: Range<usize>) {
        let (senders, reads) = self.parts();
        // `all_read_from` is about to move past the new events. The older events from that index on were
        // read, so record that in `is_read` first.
        reads.is_read.truncate(reads.all_read_from);
        if reads.all_read_from < senders.len() {
            reads.is_read.resize(reads.all_read_from, false);
            reads.is_read.resize(senders.len(), true);
        }
        sent.hand_over(taken, senders);
        reads.all_read_from = senders.len();
    }

    /// Forgets the senders and reads of all held (history and readable) events except the newest `count`. The
    /// forgotten events that nobody read are added to `unread`.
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

    /// Counts `count` more events as having left the queue unread.
    pub fn lose(&mut self, count: usize) {
        self.unread = self.unread.saturating_add(count as u64);
    }

    /// Forgets the senders of the events from index `len` on, which `drain` is removing. The caller must
    /// already have recorded those events as read.
    pub fn truncate(&mut self, len: usize) {
        self.senders.truncate(len);
    }

    /// Returns a function for `retain` to call once for each readable event from index `start` on, passing
    /// whether the event is kept. For a removed event, the function forgets the sender and counts the event
    /// as consumed by the line `origin`. The function returns its argument.
    pub fn sieve(&mut self, start: usize, origin: Origin) -> impl FnMut(bool) -> bool {
        let mut senders = Sieve::new(&mut self.senders, start);
        let consumed = &mut self.consumed;
        move |is_kept| {
            if !is_kept {
                consumed.add(origin, 1);
            }
            senders.next(is_kept)
        }
    }

    /// Returns the lines of code that sent the newest `count` held (history and readable) events, oldest
    /// first.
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
        let (senders, reads) = self.parts();
        let source_reads = source.lock();
        senders.clone_from(&source.senders);
        reads.is_read.clone_from(&source_reads.is_read);
        reads.all_read_from = source_reads.all_read_from;
        reads.tally.0.clone_from(&source_reads.tally.0);
    }
}

impl ReadNotes<'_> {
    pub const NONE: Self = Self(None);

    /// Records that the code at `origin` read the events at the indices `events` among the queue's held
    /// (history and readable) events.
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
