//! Counts of the events and the memory in each queue of a registry.

use core::fmt::{self, Debug, Display, Formatter};

use super::routing::event_of::{EventOf, buffer};
use super::routing::layout::RegistryLayout;
use super::routing::walk::VisitAll;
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
pub struct Stats<'a, R>(pub(super) &'a R);

/// The counts of one queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct QueueStats {
    /// The event's name.
    pub name: &'static str,
    /// The name of the registry's field for this queue, which distinguishes events with the same name,
    /// such as `Hit<A>` and `Hit<B>`. For an event of a group, it is a path such as `physics.collision`.
    pub field: &'static str,
    /// How many events were sent since the last swap.
    pub pending: usize,
    /// How many events are readable in this frame.
    pub readable: usize,
    /// How many events were dropped because the queue is a ring and was full, since it was created or
    /// last reset.
    pub dropped: u64,
    /// The capacity of the queue's buffers in bytes, not counting memory that the events themselves own.
    pub bytes: usize,
}

pub(super) fn stats_of<R: RegistryLayout, E: EventOf<R>>(events: &R) -> QueueStats {
    let buffer = buffer::<R, E>(events);
    QueueStats {
        name: E::__LISTING.name,
        field: E::__LISTING.field,
        pending: buffer.store.pending_len(),
        readable: buffer.view().readable().len(),
        dropped: buffer.store.dropped(),
        bytes: buffer.bytes(),
    }
}

struct CollectStats<'a, R: RegistryLayout>(&'a R, &'a mut R::__List<QueueStats>);

impl<R: RegistryLayout> VisitAll<R> for CollectStats<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        self.1.extend([stats_of::<R, E>(self.0)]);
    }
}

impl<R: RegistryLayout> Stats<'_, R> {
    /// The counts of each queue, in the order of the registry's fields.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = QueueStats> + use<R> {
        self.into_iter()
    }
}

impl<R: RegistryLayout> IntoIterator for Stats<'_, R> {
    type Item = QueueStats;
    type IntoIter = <R::__List<QueueStats> as IntoIterator>::IntoIter;

    fn into_iter(self) -> Self::IntoIter {
        let mut list = Default::default();
        R::__visit_all(CollectStats(self.0, &mut list));
        list.into_iter()
    }
}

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
