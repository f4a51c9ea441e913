//! Copies one registry into another, reusing the destination's memory.

use super::operations::Registry;
use super::routing::event_of::EventOf;
use super::routing::walk::{Visit, Walk};

/// A registry whose events are all `Clone`. Every such registry implements this trait, and has
/// `restore` as an inherent method too.
pub trait CloneRegistry: Registry {
    /// Makes this registry a copy of `source`, reusing the memory that it has already allocated.
    ///
    /// Prefer this to `clone_from`: a derived `Clone` does not forward that method to the fields, so it
    /// would allocate every queue anew. To take a copy that you can go back to, call `restore` on the
    /// copy, with the live registry as `source`.
    ///
    /// ```
    /// use event_core::prelude::*;
    ///
    /// #[derive(Event, Clone)]
    /// struct Shot;
    /// events!(<Shot>);
    ///
    /// let (mut events, mut copy) = (Events::new(), Events::new());
    /// events.send(Shot);
    /// copy.restore(&events);
    /// events.clear();
    /// events.restore(&copy);
    /// assert_eq!(events.shot.pending_len(), 1);
    /// ```
    fn restore(&mut self, source: &Self);
}

impl<R: Registry + for<'a> Walk<Restore<'a, R>>> CloneRegistry for R {
    #[inline]
    fn restore(&mut self, source: &Self) {
        R::walk(&mut Restore { events: self, source });
    }
}

pub struct Restore<'a, R> {
    events: &'a mut R,
    source: &'a R,
}

impl<R: Registry, E: EventOf<R, Queue: Clone>> Visit<R, E> for Restore<'_, R> {
    #[inline]
    fn visit(&mut self) {
        E::__queue_mut(self.events).clone_from(E::__queue(self.source));
    }
}
