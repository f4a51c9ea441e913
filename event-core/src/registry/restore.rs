use super::operations::Registry;
use super::routing::event_of::EventOf;
use super::routing::walk::{Visit, Walk};

/// A registry whose events are all `Clone`. Every such registry implements this trait, and has
/// `restore` as an inherent method too.
pub trait CloneRegistry: Registry {
    /// Makes this registry a copy of `snapshot`, in the memory that it already has.
    ///
    /// A derived `Clone` does not forward `clone_from`, so it would allocate every queue anew.
    /// Saving is the same call the other way round.
    ///
    /// ```
    /// use event_core::prelude::*;
    ///
    /// #[derive(Event, Clone)]
    /// struct Shot;
    /// events!(<Shot>);
    ///
    /// let (mut events, mut snapshot) = (Events::new(), Events::new());
    /// events.send(Shot);
    /// snapshot.restore(&events);
    /// events.clear();
    /// events.restore(&snapshot);
    /// assert_eq!(events.shot.pending_len(), 1);
    /// ```
    fn restore(&mut self, snapshot: &Self);
}

impl<R: Registry + for<'a> Walk<Restore<'a, R>>> CloneRegistry for R {
    #[inline]
    fn restore(&mut self, snapshot: &Self) {
        R::walk(&mut Restore { events: self, snapshot });
    }
}

pub struct Restore<'a, R> {
    events: &'a mut R,
    snapshot: &'a R,
}

impl<R: Registry, E: EventOf<R, Queue: Clone>> Visit<R, E> for Restore<'_, R> {
    #[inline]
    fn visit(&mut self) {
        E::__queue_mut(self.events).clone_from(E::__queue(self.snapshot));
    }
}
