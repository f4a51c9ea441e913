use crate::queue::Queue;
use crate::registry::routing::event_of::slot_mut;
use crate::registry::routing::slots::{Family, Fresh};
use crate::registry::routing::walk::VisitAll;
use crate::registry::{EventOf, Registry};

/// Decoded events, which wait here until their whole packet is known to be good.
pub struct Staged<R: Registry>(R::__Slots<Lists>);

struct Lists;

impl Family for Lists {
    type Of<Q: Queue + 'static> = Vec<Q::Event>;
}

impl Fresh for Lists {
    fn fresh<Q: Queue + 'static>() -> Self::Of<Q> {
        Vec::new()
    }
}

impl<R: Registry> Staged<R> {
    pub(crate) fn new() -> Self {
        Self(R::__fresh::<Lists>())
    }

    pub(crate) fn buffer<E: EventOf<R>>(&mut self) -> &mut Vec<E> {
        slot_mut::<R, E, Lists>(&mut self.0)
    }

    pub(crate) fn clear(&mut self) {
        R::__visit_all(Clear(self));
    }
}

struct Clear<'a, R: Registry>(&'a mut Staged<R>);

impl<R: Registry> VisitAll<R> for Clear<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        self.0.buffer::<E>().clear();
    }
}
