//! Visits each event of a tree in turn, with static dispatch.
//!
//! Code that walks a registry needs only the one bound `R: Walk<Visitor>`. With a separate bound for each
//! event, the time for type checking would be quadratic in the number of events.

use super::event_of::EventOf;
use super::tree::{Leaf, Tree, with_children};

/// What a visitor does for the event type `E` of the registry `R`. An impl can put further bounds on `E`,
/// such as `Clone`.
pub trait Visit<R, E> {
    /// Whether a walk over the registry's event types calls `wants`, and skips the types for which it returns
    /// `false`.
    const IS_SELECTIVE: bool = false;

    /// Returns whether the event type `E` needs a visit. A walk over the registry's tree of types asks this
    /// for all eight types of a branch before it visits any, so that skipping eight idle queues takes a
    /// single conditional branch.
    fn wants(&self) -> bool {
        true
    }

    #[cfg_attr(feature = "trace", track_caller)]
    fn visit(&mut self);
}

/// A visitor that accepts every event type of `R`, with no further bounds. Rust cannot express the bound
/// "`Visit<R, E>` for every `E`", so code that knows only `R: Registry` uses this trait.
pub trait VisitAll<R: Tree> {
    const IS_SELECTIVE: bool = false;

    fn wants<E: EventOf<R>>(&self) -> bool {
        true
    }

    fn visit<E: EventOf<R>>(&mut self);
}

/// Wraps a [`VisitAll`] so that it implements `Visit` for every event.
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

/// Implemented for a tree if the visitor `V` can visit each of the tree's events, as events of the
/// registry `R`.
pub trait Walk<V, R = Self> {
    /// Whether `is_wanted` can return `false` for this tree of event types, which lets the parent skip the
    /// tree. The default `is_wanted` always returns `true`.
    const CAN_SKIP: bool = false;

    fn is_wanted(_: &V) -> bool {
        true
    }

    /// Visits each event of the tree, in order.
    ///
    /// With the feature `trace`, this is `#[track_caller]`, because a visitor may send to an `EventSink`,
    /// which has no other way to learn the line of the user's call.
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

/// Calls `work`, and keeps the compiler from inlining it into the caller.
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
                    // If the visits were inlined, the compiler would save every value that the test above
                    // loads, for the visits to reuse. That would slow down the test for idle queues.
                    out_of_line(|| { $($child::walk(visitor);)* });
                }
            }
        }
    };
}

with_children!(branch);
