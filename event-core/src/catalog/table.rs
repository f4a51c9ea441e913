use core::marker::PhantomData;

use super::lineage::Versioned;
use super::persistence::VisitStored;
use super::stored::{Erased, StoredEvent};
use crate::registry::{EventOf, Registry};

/// Collects the stored events of `R`, sorted by name.
pub struct Table<R: Registry>(pub Vec<&'static dyn StoredEvent<R>>);

impl<R: Registry> Table<R> {
    /// It keeps the order, since a sort would be compiled anew for each registry.
    fn insert(&mut self, event: &'static dyn StoredEvent<R>) {
        let place = self.0.partition_point(|other| other.listing().name <= event.listing().name);
        self.0.insert(place, event);
    }
}

impl<R: Registry> VisitStored<R> for Table<R> {
    fn visit<E: EventOf<R> + Versioned>(&mut self) {
        self.insert(&Erased::<E>(PhantomData));
    }
}
