//! Visits only the events of a registry that are not transient, so that transient events need not implement
//! serde's traits.

use super::lineage::Versioned;
use crate::event::{Stored, Transient};
use crate::registry::routing::walk::Visit;
use crate::registry::{EventOf, Registry};

/// A visitor that is called for each type of event in `R` that is not transient.
pub trait VisitStored<R: Registry> {
    fn visit<E: EventOf<R> + Versioned>(&mut self);
}

/// Adapts a [`VisitStored`] to a [`Visit`] of all events, by skipping the transient ones.
pub struct OnlyStored<V>(pub V);

impl<R: Registry, E, V: VisitStored<R>> Visit<R, E> for OnlyStored<V>
where
    E: EventOf<R, __ListedAs: Persistence<R, E>>,
{
    fn visit(&mut self) {
        E::__ListedAs::visit(&mut self.0);
    }
}

/// Calls a visitor for the event `E`, unless `E` is transient. It is implemented for the marker types
/// `Stored` and `Transient`. An event in a group (a plugin's registry) has the pair
/// `(the group's marker, the event's own)`, and is skipped if either is `Transient`.
pub trait Persistence<R: Registry, E> {
    fn visit(_: &mut impl VisitStored<R>) {}
}

impl<R: Registry, E: EventOf<R> + Versioned> Persistence<R, E> for Stored {
    fn visit(visitor: &mut impl VisitStored<R>) {
        visitor.visit::<E>();
    }
}

impl<R: Registry, E, Own: Persistence<R, E>> Persistence<R, E> for (Stored, Own) {
    fn visit(visitor: &mut impl VisitStored<R>) {
        Own::visit(visitor);
    }
}

impl<R: Registry, E> Persistence<R, E> for Transient {}
impl<R: Registry, E, Own> Persistence<R, E> for (Transient, Own) {}
