use core::marker::PhantomData;
use core::ops::Range;
use std::collections::VecDeque;

use super::sieve::Sieve;
use super::tally::Tally;
use crate::queue::origin::Origin;
use crate::queue::writer::{StoreWriter, Writer};

pub struct SendTrace {
    /// One for each pending event, once `align` has run.
    pending: VecDeque<Origin>,
    tally: Tally,
}

impl SendTrace {
    pub const NEW: Self = Self { pending: VecDeque::new(), tally: Tally::NEW };

    #[inline(always)]
    pub fn wrap<W>(&mut self, writer: W) -> Traced<'_, W> {
        Traced { writer, trace: self }
    }

    /// Catches up with a store that was cleared or deserialized.
    #[inline]
    fn align(&mut self, pending: usize) {
        if self.pending.len() != pending {
            self.pending.resize(pending, Origin::UNKNOWN);
        }
    }

    pub(super) fn take(
        &mut self,
        pending: usize,
        taken: Range<usize>,
    ) -> impl Iterator<Item = Origin> {
        self.align(pending);
        self.pending.drain(taken)
    }

    pub fn sieve(&mut self, start: usize) -> Sieve<'_> {
        Sieve::new(&mut self.pending, start)
    }

    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    pub fn restart(&mut self) {
        self.tally.clear();
    }

    pub fn shrink_to_fit(&mut self) {
        self.pending.shrink_to_fit();
    }
}

impl Clone for SendTrace {
    fn clone(&self) -> Self {
        Self { pending: self.pending.clone(), tally: self.tally.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.pending.clone_from(&source.pending);
        self.tally.copy_from(&source.tally);
    }
}

/// A store's writer, with the trace that it keeps in step.
pub struct Traced<'a, W> {
    writer: W,
    trace: &'a mut SendTrace,
}

/// One call of a writer. When it ends, on a panic too, it notes how the pending events changed.
struct Sending<'s, 'a, E, W: StoreWriter<E>> {
    traced: &'s mut Traced<'a, W>,
    origin: Origin,
    evicted_before: u64,
    event: PhantomData<E>,
}

impl<'a, W> Traced<'a, W> {
    #[inline(always)]
    fn begin<E>(&mut self, origin: Origin) -> Sending<'_, 'a, E, W>
    where
        W: StoreWriter<E>,
    {
        self.trace.align(self.writer.pending_len());
        Sending { evicted_before: self.writer.evicted(), traced: self, origin, event: PhantomData }
    }
}

impl<E, W: StoreWriter<E>> Drop for Sending<'_, '_, E, W> {
    #[inline(always)]
    fn drop(&mut self) {
        let Traced { writer, trace } = self.traced;
        let evicted = writer.evicted() - self.evicted_before;
        if evicted > 0 {
            trace.pending.drain(..evicted.min(trace.pending.len() as u64) as usize);
        }
        while trace.pending.len() < writer.pending_len() {
            trace.pending.push_back(self.origin);
        }
    }
}

impl<E, W: StoreWriter<E>> Writer<E> for Traced<'_, W> {
    #[inline]
    fn push(&mut self, event: E, origin: Origin) {
        self.trace.tally.add(origin, 1);
        self.begin(origin).traced.writer.push(event, origin);
    }

    #[inline]
    fn try_push(&mut self, event: E, origin: Origin) -> Result<(), E> {
        self.begin(origin).traced.writer.try_push(event, origin)?;
        self.trace.tally.add(origin, 1);
        Ok(())
    }

    #[inline]
    fn push_all(&mut self, events: impl IntoIterator<Item = E>, origin: Origin) {
        let mut count = 0;
        let events = events.into_iter().inspect(|_| count += 1);
        self.begin(origin).traced.writer.push_all(events, origin);
        if count > 0 {
            self.trace.tally.add(origin, count);
        }
    }

    fn append_frame(&mut self, events: &mut Vec<E>, origin: Origin) {
        self.trace.tally.add(origin, events.len());
        self.begin(origin).traced.writer.append_frame(events, origin);
    }
}
