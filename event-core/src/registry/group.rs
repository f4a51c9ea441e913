//! A group is one field, one node and one slot of the registry that includes it. Its events route
//! through it, by impls in its own crate, so that the including crate never names them.

use core::marker::PhantomData;

use super::entry::{Entry, Joined};
use super::operations::Registry;
use super::routing::{MakeSlot, RegistryLayout, Route, VisitAll};
use super::slots::{Family, Halves, Writers};
use super::tree::Node;
use super::walk::{NodeOf, Walk};
use crate::event::Transient;

/// Says that a registry includes the group `G`. [`events!`](crate::events) implements it.
///
/// With this one bound, a plugin's systems can read and send every event of its group, private ones
/// too, in a game that they never see. A group includes itself, so its tests need no game.
///
/// ```
/// mod physics {
///     use event_core::{Includes, prelude::*};
///
///     #[derive(Event)]
///     pub struct Collision(pub u32);
///     events!(#[event(group)] pub struct PhysicsEvents<Collision>);
///
///     pub fn step<R: Includes<PhysicsEvents>>(outbox: &mut Outbox<'_, R>) {
///         outbox.send(Collision(7));
///     }
/// }
///
/// event_core::events!(struct Game<..physics::PhysicsEvents>);
///
/// let mut game = Game::new();
/// physics::step(&mut game.split().1);
/// game.swap_buffers();
/// assert_eq!(game.read::<physics::Collision>()[0].0, 7);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not include the group `{G}`",
    label = "add `..{G}` to the `events!` list of `{Self}`"
)]
pub trait Includes<G>: Registry {
    #[doc(hidden)]
    type __Mount: Mount<Self, Group = G>;
    #[doc(hidden)]
    fn __group(&self) -> &G;
    #[doc(hidden)]
    fn __group_mut(&mut self) -> &mut G;
}

#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a group of events",
    label = "only a group follows `..`",
    note = "if `{Self}` is an event, remove the `..`",
    note = "if it is a registry, put `#[event(group)]` before its `struct`"
)]
pub trait Group: RegistryLayout {
    /// For generated code to name, which proves that this is a group.
    type __Itself;
    const __EMPTY: Self;

    fn __slots_in<R: Includes<Self>, F: MakeSlot<R>>(maker: &F) -> Self::__Slots<F::Family>;
    fn __visit_all_in<R: Includes<Self>>(visitor: &mut impl VisitAll<R>);
    fn __visit_nth_in<R: Includes<Self>>(index: usize, visitor: &mut impl VisitAll<R>);
}

/// A group in the tree of a registry that includes it.
#[doc(hidden)]
pub struct Nested<G>(PhantomData<G>);

impl<G: Group> Node for Nested<G> {
    type Slots<F: Family> = G::__Slots<F>;
    type Fields<'a> = &'a mut G;
    const LEN: usize = G::__LEN;
    const NEEDS_DROP: bool = G::__NEEDS_DROP;

    #[inline(always)]
    fn split<'a, H: Halves<'a>>(
        group: Self::Fields<'a>,
    ) -> (Self::Slots<H>, Self::Slots<Writers<'a>>) {
        group.__split::<H>()
    }
}

impl<G: Group, R: Includes<G>> NodeOf<R> for Nested<G> {
    #[inline(always)]
    fn slots<F: MakeSlot<R>>(maker: &F) -> Self::Slots<F::Family> {
        G::__slots_in(maker)
    }

    #[inline(always)]
    fn visit_all<V: VisitAll<R>>(visitor: &mut V) {
        G::__visit_all_in(visitor);
    }

    fn visit_nth(index: usize, visitor: &mut impl VisitAll<R>) {
        G::__visit_nth_in(index, visitor);
    }
}

impl<G: Walk<V, R>, V, R> Walk<V, R> for Nested<G> {
    #[inline(always)]
    fn walk(visitor: &mut V) {
        G::walk(visitor);
    }
}

/// How `R` includes a group. The routes of its events name this and not the group, which may be
/// more private than they are.
#[doc(hidden)]
pub trait Mount<R: RegistryLayout> {
    type Group: Group;
    type Route: Route<R, Nested<Self::Group>>;
    /// The persistence in `R` of an event that has `Own` in its group.
    type Persistence<Own>;
}

#[doc(hidden)]
pub struct Mounted<G, Way, const IS_TRANSIENT: bool>(PhantomData<(G, Way)>);

impl<R: RegistryLayout, G: Group, Way: Route<R, Nested<G>>> Mount<R> for Mounted<G, Way, false> {
    type Group = G;
    type Route = Way;
    type Persistence<Own> = Own;
}

impl<R: RegistryLayout, G: Group, Way: Route<R, Nested<G>>> Mount<R> for Mounted<G, Way, true> {
    type Group = G;
    type Route = Way;
    type Persistence<Own> = Transient;
}

/// The route from a group to itself.
#[doc(hidden)]
pub struct Itself;

impl<G: Group> Route<G, Nested<G>> for Itself {
    const ENTRY: &'static Entry = &Entry { name: "", field: "", input: false };

    #[inline(always)]
    fn get<'s, F: Family + 's>(slots: &'s G::__Slots<F>) -> &'s G::__Slots<F> {
        slots
    }

    #[inline(always)]
    fn get_mut<'s, F: Family + 's>(slots: &'s mut G::__Slots<F>) -> &'s mut G::__Slots<F> {
        slots
    }
}

/// The route to the group of the mount `M`, and from there along `Inner`.
#[doc(hidden)]
pub struct Through<M, Inner>(PhantomData<(M, Inner)>);

impl<R, M, Inner, To> Route<R, To> for Through<M, Inner>
where
    R: RegistryLayout,
    M: Mount<R>,
    Inner: Route<M::Group, To>,
    To: Node,
{
    const ENTRY: &'static Entry = &Entry {
        name: const { &Joined::new(M::Route::ENTRY.name, "", Inner::ENTRY.name) }.as_str(),
        field: const { &Joined::new(M::Route::ENTRY.field, ".", Inner::ENTRY.field) }.as_str(),
        input: M::Route::ENTRY.input || Inner::ENTRY.input,
    };

    #[inline(always)]
    fn get<'s, F: Family + 's>(slots: &'s R::__Slots<F>) -> &'s To::Slots<F> {
        Inner::get::<F>(M::Route::get::<F>(slots))
    }

    #[inline(always)]
    fn get_mut<'s, F: Family + 's>(slots: &'s mut R::__Slots<F>) -> &'s mut To::Slots<F> {
        Inner::get_mut::<F>(M::Route::get_mut::<F>(slots))
    }
}
