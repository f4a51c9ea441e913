use crate::queue::Queue;
use crate::registry::routing::event_of::slot_mut;
use crate::registry::routing::slots::{Family, Fresh};
use crate::registry::routing::walk::VisitAll;
use crate::registry::{EventOf, Registry};

/// Decoded events, which wait here until their whole packet is known to be good.
pub struct Staged<R: Registry>(R::__Slots<StagedLists>);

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
