//! Builds a registry's table, which has one type-erased entry for each event that is not transient.

use core::marker::PhantomData;

use super::lineage::Versioned;
use super::persistence::VisitStored;
use super::stored::{Erased, StoredEvent};
use crate::registry::{EventOf, Registry};

/// A visitor that collects the `StoredEvent` of each event of `R` that is not transient, sorted by name.
pub struct Table<R: Registry>(pub Vec<&'static dyn StoredEvent<R>>);

impl<R: Registry> Table<R> {
    /// Inserts `event` at its place in the order of names. Sorting afterwards would cost build time, since
    /// the sort would be compiled again for each registry.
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
