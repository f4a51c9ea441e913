use crate::queue::Queue;
use crate::registry::routing::{MakeSlot, VisitAll, slot_mut};
use crate::registry::slots::Family;
use crate::{EventOf, Registry};

/// Decoded events, which wait here until their whole packet is known to be good.
pub struct Staged<R: Registry>(R::__Slots<Lists>);

struct Lists;

impl Family for Lists {
    type Of<Q: Queue + 'static> = Vec<Q::Event>;
    type All<T> = T;
}

impl<R: Registry> MakeSlot<R> for Lists {
    type Family = Self;

    fn slot<E: EventOf<R>>(&self) -> Vec<E> {
        Vec::new()
    }
}

impl<R: Registry> Staged<R> {
    pub(crate) fn new() -> Self {
        Self(R::__slots(&Lists))
    }

    pub(crate) fn buffer<E: EventOf<R>>(&mut self) -> &mut Vec<E> {
        slot_mut::<R, E, Lists>(&mut self.0)
    }

    pub(crate) fn clear(&mut self) {
        R::__visit_all(&mut Clear(self));
    }
}

struct Clear<'a, R: Registry>(&'a mut Staged<R>);

impl<R: Registry> VisitAll<R> for Clear<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        self.0.buffer::<E>().clear();
    }
}
