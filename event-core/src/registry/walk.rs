//! Walks over a registry's events, with statically dispatched visitors.
//!
//! Each walk names the registry's tree in a single bound. A bound for each event would make type
//! checking quadratic.

pub use super::routing::VisitAll;
use super::routing::{EventOf, MakeSlot, RegistryLayout};
use super::slots::{Family, Wraps};
use super::tree::{BranchSlots, Leaf, Node, with_children};

/// A visitor's step for one event. An impl can ask more of `E`, such as `Clone`.
#[doc(hidden)]
pub trait Visit<R, E> {
    fn visit(&mut self);
}

/// Holds if `V` can visit every event of a registry or a node, as events of `R`.
#[doc(hidden)]
pub trait Walk<V, R = Self> {
    fn walk(visitor: &mut V);
}

/// A node all of whose events are events of `R`.
#[doc(hidden)]
pub trait NodeOf<R: RegistryLayout>: Node {
    fn slots<F: MakeSlot<R>>(maker: &F) -> Self::Slots<F::Family>;
    /// `false` only if the visitor wants nothing here. Only a leaf asks it.
    #[inline(always)]
    fn may_be_wanted(_: &impl VisitAll<R>) -> bool {
        Self::LEN > 0
    }
    fn visit_all<V: VisitAll<R>>(visitor: &mut V);
    fn visit_nth(index: usize, visitor: &mut impl VisitAll<R>);
}

/// Makes the slots and wraps them. In generated code, holding them would cost build time.
#[doc(hidden)]
#[inline(always)]
pub fn make_slots<R: RegistryLayout, N: NodeOf<R>, F: MakeSlot<R>, Slots>(
    maker: &F,
    wrap: impl FnOnce(<F::Family as Family>::All<N::Slots<F::Family>>) -> Slots,
) -> Slots {
    wrap(Wraps::wrap(N::slots(maker)))
}

impl<R, E, V: Visit<R, E>> Walk<V, R> for Leaf<E> {
    #[inline(always)]
    fn walk(visitor: &mut V) {
        visitor.visit();
    }
}

impl<R: RegistryLayout, E: EventOf<R>> NodeOf<R> for Leaf<E> {
    #[inline(always)]
    fn slots<F: MakeSlot<R>>(maker: &F) -> Self::Slots<F::Family> {
        maker.slot::<E>()
    }

    #[inline(always)]
    fn may_be_wanted(visitor: &impl VisitAll<R>) -> bool {
        visitor.wants::<E>()
    }

    #[inline(always)]
    fn visit_all<V: VisitAll<R>>(visitor: &mut V) {
        if !V::IS_SELECTIVE || visitor.wants::<E>() {
            visitor.visit::<E>();
        }
    }

    fn visit_nth(_: usize, visitor: &mut impl VisitAll<R>) {
        visitor.visit::<E>();
    }
}

impl<R, V> Walk<V, R> for () {
    #[inline(always)]
    fn walk(_: &mut V) {}
}

impl<R: RegistryLayout> NodeOf<R> for () {
    #[inline(always)]
    fn slots<F: MakeSlot<R>>(_: &F) {}

    #[inline(always)]
    fn visit_all<V: VisitAll<R>>(_: &mut V) {}

    fn visit_nth(_: usize, _: &mut impl VisitAll<R>) {}
}

#[inline(never)]
pub(super) fn out_of_line(work: impl FnOnce()) {
    work();
}

macro_rules! branch {
    ($($index:tt $child:ident $step:ident)*) => {
        impl<R, V, $($child: Walk<V, R>),*> Walk<V, R> for ($($child),*) {
            #[inline]
            fn walk(visitor: &mut V) {
                $($child::walk(visitor);)*
            }
        }

        impl<R: RegistryLayout, $($child: NodeOf<R>),*> NodeOf<R> for ($($child),*) {
            #[inline]
            fn slots<F: MakeSlot<R>>(maker: &F) -> Self::Slots<F::Family> {
                BranchSlots::Of(($($child::slots(maker)),*))
            }

            #[inline]
            fn visit_all<V: VisitAll<R>>(visitor: &mut V) {
                if const { !V::IS_SELECTIVE || $($child::LEN > 1)||* } {
                    $($child::visit_all(visitor);)*
                } else if $($child::may_be_wanted(visitor))|* {
                    // Inlined, the visits would have the test hold on to all that it loads.
                    out_of_line(|| { $($child::visit_all(visitor);)* });
                }
            }

            fn visit_nth(index: usize, visitor: &mut impl VisitAll<R>) {
                $(let Some(index) = index.checked_sub($child::LEN) else {
                    return $child::visit_nth(index, visitor);
                };)*
                unreachable!("{index} past the last event");
            }
        }
    };
}

with_children!(branch);
