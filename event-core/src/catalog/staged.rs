//! A holding area for events that have been decoded but not yet sent.

use crate::queue::Queue;
use crate::registry::routing::event_of::slot_mut;
use crate::registry::routing::slots::{Family, Fresh};
use crate::registry::routing::walk::VisitAll;
use crate::registry::{EventOf, Registry};

/// Decoded events, in one list for each type. They wait here until all of their packet, recorded frame or
/// saved events has decoded, so that an error leaves the registry unchanged.
pub struct Staged<R: Registry>(R::__Slots<StagedLists>);

/// A marker type for a registry's `__Slots`, which hold one value for each type of event. It makes each of
/// those values a `Vec` of decoded events.
struct StagedLists;

impl Family for StagedLists {
    type Of<Q: Queue + 'static> = Vec<Q::Event>;
}

impl Fresh for StagedLists {
    fn fresh<Q: Queue + 'static>() -> Self::Of<Q> {
        Vec::new()
    }
}

impl<R: Registry> Staged<R> {
    pub(crate) fn new() -> Self {
        Self(R::__fresh::<StagedLists>())
    }

    pub(crate) fn buffer<E: EventOf<R>>(&mut self) -> &mut Vec<E> {
        slot_mut::<R, E, StagedLists>(&mut self.0)
    }

    pub(crate) fn clear(&mut self) {
        R::__visit_all(ClearStaged(self));
    }
}

struct ClearStaged<'a, R: Registry>(&'a mut Staged<R>);

impl<R: Registry> VisitAll<R> for ClearStaged<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        self.0.buffer::<E>().clear();
    }
}
