//! Builds a registry's table, which has one type-erased entry for each event that is not transient.

use core::marker::PhantomData;

use super::lineage::Versioned;
use super::persistence::VisitStored;
use super::stored::{Erased, StoredEvent};
use crate::registry::{EventOf, Registry};

/// A visitor that collects the `StoredEvent` of each event of `R` that is not transient, sorted by name.
pub struct Table<R: Registry>(pub Vec<&'static dyn StoredEvent<R>>);

impl<R: Registry> Table<R> {
    /// Inserts `event` at its place in the order of names. The search is written out to save build time,
    /// since std's sort or binary search would be compiled again for each registry.
    fn insert(&mut self, event: &'static dyn StoredEvent<R>) {
        let name = event.listing().name;
        let (mut low, mut high) = (0, self.0.len());
        while low < high {
            let middle = low.midpoint(high);
            if self.0[middle].listing().name <= name {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        self.0.insert(low, event);
    }
}

impl<R: Registry> VisitStored<R> for Table<R> {
    fn visit<E: EventOf<R> + Versioned>(&mut self) {
        self.insert(&Erased::<E>(PhantomData));
    }
}
