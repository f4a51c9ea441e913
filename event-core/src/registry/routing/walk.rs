//! Visits each event of a tree in turn, with static dispatch.
//!
//! Each use names the registry in a single bound. A bound for each event would make type checking
//! quadratic.

use super::event_of::EventOf;
use super::tree::{Leaf, Tree, with_children};

/// A visitor's step for one event of `R`. An impl can ask more of `E`, such as `Clone`.
pub trait Visit<R, E> {
    /// Whether only the events that it `wants` are visited.
    const IS_SELECTIVE: bool = false;

    /// It is asked about a whole branch first, so that eight idle queues take one jump.
    fn wants(&self) -> bool {
        true
    }

    #[cfg_attr(feature = "trace", track_caller)]
    fn visit(&mut self);
}

/// `Visit` for every `E`, which Rust has no bound for. Code that knows only `R: Registry` needs this.
pub trait VisitAll<R: Tree> {
    const IS_SELECTIVE: bool = false;

    fn wants<E: EventOf<R>>(&self) -> bool {
        true
    }

    fn visit<E: EventOf<R>>(&mut self);
}

/// Makes a `Visit` of a [`VisitAll`].
pub struct All<V>(pub V);

impl<R: Tree, E: EventOf<R>, V: VisitAll<R>> Visit<R, E> for All<V> {
    const IS_SELECTIVE: bool = V::IS_SELECTIVE;

    #[inline(always)]
    fn wants(&self) -> bool {
        self.0.wants::<E>()
    }

    #[inline(always)]
    fn visit(&mut self) {
        self.0.visit::<E>();
    }
}

/// Holds if `V` can visit every event of this tree, as an event of `R`.
pub trait Walk<V, R = Self> {
    /// Whether `is_wanted` can tell that there is nothing to do here.
    const CAN_SKIP: bool = false;

    fn is_wanted(_: &V) -> bool {
        true
    }

    /// A sink takes no origin, so this is how it learns the user's line.
    #[cfg_attr(feature = "trace", track_caller)]
    fn walk(visitor: &mut V);
}

impl<R, E, V: Visit<R, E>> Walk<V, R> for Leaf<E> {
    const CAN_SKIP: bool = V::IS_SELECTIVE;

    #[inline(always)]
    fn is_wanted(visitor: &V) -> bool {
        visitor.wants()
    }

    #[inline(always)]
    fn walk(visitor: &mut V) {
        if !V::IS_SELECTIVE || visitor.wants() {
            visitor.visit();
        }
    }
}

impl<R, V> Walk<V, R> for () {
    const CAN_SKIP: bool = true;

    fn is_wanted(_: &V) -> bool {
        false
    }

    fn walk(_: &mut V) {}
}

#[inline(never)]
pub fn out_of_line(work: impl FnOnce()) {
    work();
}

macro_rules! branch {
    ($($index:tt $child:ident $step:ident)*) => {
        impl<R, V, $($child: Walk<V, R>),*> Walk<V, R> for ($($child),*) {
            #[inline]
            fn walk(visitor: &mut V) {
                if const { $(!$child::CAN_SKIP)||* } {
                    $($child::walk(visitor);)*
                } else if $($child::is_wanted(visitor))|* {
                    // Inlined, the visits would have the test hold on to all that it loads.
                    out_of_line(|| { $($child::walk(visitor);)* });
                }
            }
        }
    };
}

with_children!(branch);
