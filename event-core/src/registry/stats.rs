use core::fmt::{self, Debug, Display, Formatter};
use core::ops::Range;

use super::routing::{EventOf, RegistryLayout, VisitAll, buffer};
use crate::queue::Store;

/// A view of each queue's counts, from [`stats`](crate::Registry::stats). It prints as a table.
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
    events: &'a R,
}

/// The counts of one queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct QueueStats {
    /// The event's name.
    pub name: &'static str,
    /// The registry's field, which tells `Hit<A>` from `Hit<B>`. In a group, it is like
    /// `physics.collision`.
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

pub(super) fn stats_of<R: RegistryLayout, E: EventOf<R>>(events: &R) -> QueueStats {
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

fn nth_stats<R: RegistryLayout>(events: &R, index: usize) -> Option<QueueStats> {
    struct Find<'a, R>(&'a R, Option<QueueStats>);

    impl<R: RegistryLayout> VisitAll<R> for Find<'_, R> {
        fn visit<E: EventOf<R>>(&mut self) {
            self.1 = Some(stats_of::<R, E>(self.0));
        }
    }

    let mut found = Find(events, None);
    R::__visit_nth(index, &mut found);
    found.1
}

impl<'a, R: RegistryLayout> Stats<'a, R> {
    pub(super) fn of(events: &'a R) -> Self {
        Self { events }
    }

    /// The counts of each queue, in the order of the registry's fields.
    pub fn iter(&self) -> StatsIter<'a, R> {
        StatsIter { events: self.events, queues: 0..R::__LEN, nth: nth_stats }
    }
}

impl<'a, R: RegistryLayout> IntoIterator for Stats<'a, R> {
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
    queues: Range<usize>,
    nth: fn(&R, usize) -> Option<QueueStats>,
}

impl<R> Iterator for StatsIter<'_, R> {
    type Item = QueueStats;

    fn next(&mut self) -> Option<QueueStats> {
        (self.nth)(self.events, self.queues.next()?)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.queues.size_hint()
    }
}

impl<R> ExactSizeIterator for StatsIter<'_, R> {}

impl<R: RegistryLayout> Display for Stats<'_, R> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let width = self.iter().map(|queue| queue.name.chars().count()).fold(5, usize::max);
        write!(f, "{:width$}   pending  readable   dropped       bytes", "event")?;
        for QueueStats { name, pending, readable, dropped, bytes, .. } in self.iter() {
            write!(f, "\n{name:width$} {pending:9} {readable:9} {dropped:9} {bytes:11}")?;
        }
        Ok(())
    }
}

impl<R: RegistryLayout> Debug for Stats<'_, R> {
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
