//! The one walk over a registry's events, with a statically dispatched visitor.
//!
//! The macro writes the events as a tree of tuples and names it in a single bound. A bound for
//! each event would make type checking quadratic, and an associated type could not list a private
//! event of a public registry.

use core::marker::PhantomData;

use crate::{EventOf, Registry};

/// A visitor's step for one event. An impl can ask more of `E`, such as `Clone`.
#[doc(hidden)]
pub trait Visit<R, E> {
    fn visit(&mut self);
}

/// Holds if `V` can visit every event of a registry.
#[doc(hidden)]
pub trait Walk<V> {
    fn walk(visitor: &mut V);
}

/// A visitor that asks nothing of the events, so it can walk any `R: Registry`.
#[doc(hidden)]
pub trait VisitAll<R: Registry> {
    fn visit<E: EventOf<R>>(&mut self);
}

#[doc(hidden)]
pub struct Unbounded<'a, V>(pub &'a mut V);

impl<R: Registry, E: EventOf<R>, V: VisitAll<R>> Visit<R, E> for Unbounded<'_, V> {
    #[inline(always)]
    fn visit(&mut self) {
        self.0.visit::<E>();
    }
}

#[doc(hidden)]
pub trait Tree<R, V> {
    fn walk(visitor: &mut V);
}

#[doc(hidden)]
pub struct Leaf<E>(PhantomData<E>);

impl<R, E, V: Visit<R, E>> Tree<R, V> for Leaf<E> {
    #[inline(always)]
    fn walk(visitor: &mut V) {
        visitor.visit();
    }
}

impl<R, V> Tree<R, V> for () {
    #[inline(always)]
    fn walk(_: &mut V) {}
}

macro_rules! branch {
    ($($child:ident)*) => {
        impl<R, V, $($child: Tree<R, V>),*> Tree<R, V> for ($($child),*) {
            #[inline]
            fn walk(visitor: &mut V) {
                $($child::walk(visitor);)*
            }
        }
    };
}

branch!(A B C D E F G H);
