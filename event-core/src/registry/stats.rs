use core::fmt::{self, Debug, Display, Formatter};
use core::slice;

use super::buffer;
use crate::queue::Store;
use crate::{EventOf, Registry};

/// A view of each queue's counts, from [`stats`](Registry::stats). It prints as a table.
///
/// ```
/// use event_core::prelude::*;
///
/// #[derive(Event)]
/// struct Jump;
/// events!(<Jump>);
///
/// let mut events = Events::new();
/// events.send(Jump);
/// assert_eq!(events.stats().iter().map(|queue| queue.pending).sum::<usize>(), 1);
/// println!("{}", events.stats());
/// ```
pub struct Stats<'a, R> {
    pub(super) events: &'a R,
}

/// The counts of one queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct QueueStats {
    /// The event's name.
    pub name: &'static str,
    /// The registry's field, which tells `Hit<A>` from `Hit<B>`.
    pub field: &'static str,
    /// Events sent since the last swap.
    pub pending: usize,
    /// Events of this frame.
    pub readable: usize,
    /// Events ever dropped because a ring was full.
    pub dropped: u64,
    /// The capacity of the queue's buffers, without what the events themselves own.
    pub bytes: usize,
}

#[doc(hidden)]
pub fn stats_of<R: Registry, E: EventOf<R>>(events: &R) -> QueueStats {
    let buffer = buffer::<R, E>(events);
    QueueStats {
        name: E::__ENTRY.name,
        field: E::__ENTRY.field,
        pending: buffer.store().pending_len(),
        readable: buffer.view().readable().len(),
        dropped: buffer.store().dropped(),
        bytes: buffer.store().bytes(),
    }
}

impl<'a, R: Registry> Stats<'a, R> {
    /// The counts of each queue, in the order of the registry's fields.
    pub fn iter(&self) -> StatsIter<'a, R> {
        StatsIter { events: self.events, queues: R::__STATS.iter() }
    }
}

impl<'a, R: Registry> IntoIterator for Stats<'a, R> {
    type Item = QueueStats;
    type IntoIter = StatsIter<'a, R>;

    fn into_iter(self) -> StatsIter<'a, R> {
        self.iter()
    }
}

/// The iterator of [`Stats::iter`].
#[derive(Debug)]
#[must_use]
pub struct StatsIter<'a, R> {
    events: &'a R,
    queues: slice::Iter<'a, fn(&R) -> QueueStats>,
}

impl<R> Iterator for StatsIter<'_, R> {
    type Item = QueueStats;

    fn next(&mut self) -> Option<QueueStats> {
        self.queues.next().map(|stats_of| stats_of(self.events))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.queues.size_hint()
    }
}

impl<R> ExactSizeIterator for StatsIter<'_, R> {}

impl<R: Registry> Display for Stats<'_, R> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let width = self.iter().map(|queue| queue.name.chars().count()).fold(5, usize::max);
        write!(f, "{:width$}   pending  readable   dropped       bytes", "event")?;
        for QueueStats { name, pending, readable, dropped, bytes, .. } in self.iter() {
            write!(f, "\n{name:width$} {pending:9} {readable:9} {dropped:9} {bytes:11}")?;
        }
        Ok(())
    }
}

impl<R: Registry> Debug for Stats<'_, R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}

impl<R> Clone for Stats<'_, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Stats<'_, R> {}
