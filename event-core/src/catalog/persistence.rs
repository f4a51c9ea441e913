//! Visits the events that are not transient. Only those need serde's traits.

use super::lineage::Versioned;
use crate::event::{Stored, Transient};
use crate::registry::routing::walk::Visit;
use crate::registry::{EventOf, Registry};

pub trait VisitStored<R: Registry> {
    fn visit<E: EventOf<R> + Versioned>(&mut self);
}

/// Makes a [`Visit`] of a [`VisitStored`].
pub struct OnlyStored<V>(pub V);

impl<R: Registry, E, V: VisitStored<R>> Visit<R, E> for OnlyStored<V>
where
    E: EventOf<R, __ListedAs: Persistence<R, E>>,
{
    fn visit(&mut self) {
        E::__ListedAs::visit(&mut self.0);
    }
}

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
