//! The way from a registry to one event's queue and slot, and from a registry to all its events.

use core::borrow::Borrow;
use core::marker::PhantomData;

use super::entry::{Entry, Listing};
use super::slots::{Family, Fronts, Halves, Writers};
use super::tree::{Leaf, Node};
use crate::Event;
use crate::queue::{DoubleBuffer, DrainableQueue, Queue, QueueWriter, View};

/// The part of `Registry` that `events!` generates.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a registry of events",
    label = "expected a struct declared with `events!`"
)]
pub trait RegistryLayout: Sized + 'static {
    /// It wraps the slots of the tree, which an associated type cannot name if an event is private.
    type __Slots<F: Family>;
    /// Always `__Slots<Fronts<'a>>`. It has a name of its own to promise `Copy`.
    type __Fronts<'a>: Copy + Borrow<Self::__Slots<Fronts<'a>>> + From<Self::__Slots<Fronts<'a>>>;
    const __LISTINGS: &'static [Listing];
    const __LEN: usize;
    const __NEEDS_DROP: bool;

    fn __split<'a, H: Halves<'a>>(&'a mut self) -> (Self::__Slots<H>, Self::__Slots<Writers<'a>>);
    fn __slots<F: MakeSlot<Self>>(maker: &F) -> Self::__Slots<F::Family>;
    fn __visit_all(visitor: &mut impl VisitAll<Self>);
    fn __visit_nth(index: usize, visitor: &mut impl VisitAll<Self>);
}

/// Says that an event is listed in the registry `R`, or in one of its groups.
/// [`events!`](crate::events) implements it.
// A second, decoy impl for each event would stop rustc's wrong guess of `R`, but programs that
// rely on its right guess would no longer build.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event of `{R}`",
    label = "the `events!` list of `{R}` lacks `{Self}`",
    note = "if `{R}` is the registry that you passed, add `{Self}` to its `events!` list",
    note = "if you passed another, rustc guessed `{R}` from an event that only `{R}` lists: add that event to yours"
)]
pub trait EventOf<R: RegistryLayout>: Event {
    #[doc(hidden)]
    type __Route: Route<R, Leaf<Self>>;
    #[doc(hidden)]
    type __EntryPersistence;
    #[doc(hidden)]
    const __ENTRY: &'static Entry = <Self::__Route as Route<R, Leaf<Self>>>::ENTRY;
    #[doc(hidden)]
    fn __queue(events: &R) -> &Self::Queue;
    #[doc(hidden)]
    fn __queue_mut(events: &mut R) -> &mut Self::Queue;
}

/// A visitor that asks nothing of the events, so it can walk any registry.
#[doc(hidden)]
pub trait VisitAll<R: RegistryLayout> {
    /// Whether only the events that it `wants` are visited.
    const IS_SELECTIVE: bool = false;

    /// It is asked about a whole branch first, so that eight idle queues take one jump.
    #[inline(always)]
    fn wants<E: EventOf<R>>(&self) -> bool {
        true
    }

    fn visit<E: EventOf<R>>(&mut self);
}

#[doc(hidden)]
pub trait MakeSlot<R: RegistryLayout> {
    type Family: Family;

    fn slot<E: EventOf<R>>(&self) -> <Self::Family as Family>::Of<E::Queue>;
}

/// The way from the slots of `R` to those of an event or a group.
#[doc(hidden)]
pub trait Route<R: RegistryLayout, To: Node> {
    const ENTRY: &'static Entry;

    fn get<'s, F: Family + 's>(slots: &'s R::__Slots<F>) -> &'s To::Slots<F>;
    fn get_mut<'s, F: Family + 's>(slots: &'s mut R::__Slots<F>) -> &'s mut To::Slots<F>;
}

/// Unwraps a registry's slots, and follows the path `P` through its tree.
#[doc(hidden)]
pub trait Follow<P, To: Node>: RegistryLayout {
    const __INDEX: usize;

    fn __get<'s, F: Family + 's>(slots: &'s Self::__Slots<F>) -> &'s To::Slots<F>;
    fn __get_mut<'s, F: Family + 's>(slots: &'s mut Self::__Slots<F>) -> &'s mut To::Slots<F>;
}

/// The route to a registry's own entry, along the path `P`.
#[doc(hidden)]
pub struct Listed<P>(PhantomData<P>);

impl<P, R: Follow<P, To>, To: Node> Route<R, To> for Listed<P> {
    const ENTRY: &'static Entry = &Entry::of(R::__LISTINGS[R::__INDEX], To::NAME, To::IS_INPUT);

    #[inline(always)]
    fn get<'s, F: Family + 's>(slots: &'s R::__Slots<F>) -> &'s To::Slots<F> {
        R::__get::<F>(slots)
    }

    #[inline(always)]
    fn get_mut<'s, F: Family + 's>(slots: &'s mut R::__Slots<F>) -> &'s mut To::Slots<F> {
        R::__get_mut::<F>(slots)
    }
}

#[inline(always)]
#[doc(hidden)]
#[cfg_attr(feature = "trace", track_caller)]
pub fn read_mut<R: RegistryLayout, E: EventOf<R, Queue: DrainableQueue>>(
    events: &mut R,
) -> &mut [E] {
    buffer_mut::<R, E>(events).editor().read_mut(0)
}

#[inline(always)]
#[doc(hidden)]
#[cfg_attr(feature = "trace", track_caller)]
pub fn retain<R: RegistryLayout, E: EventOf<R, Queue: DrainableQueue>>(
    events: &mut R,
    keep: impl FnMut(&mut E) -> bool,
) {
    buffer_mut::<R, E>(events).editor().retain(0, keep);
}

pub(crate) type StoreOf<E> = <<E as Event>::Queue as Queue>::__Store;

#[inline(always)]
pub(crate) fn slot<'s, R: RegistryLayout, E: EventOf<R>, F: Family + 's>(
    slots: &'s R::__Slots<F>,
) -> &'s F::Of<E::Queue> {
    E::__Route::get::<F>(slots)
}

#[inline(always)]
pub(crate) fn slot_mut<'s, R: RegistryLayout, E: EventOf<R>, F: Family + 's>(
    slots: &'s mut R::__Slots<F>,
) -> &'s mut F::Of<E::Queue> {
    E::__Route::get_mut::<F>(slots)
}

#[inline(always)]
pub(crate) fn buffer<R: RegistryLayout, E: EventOf<R>>(events: &R) -> &DoubleBuffer<StoreOf<E>> {
    E::__queue(events).__buffer()
}

#[inline(always)]
pub(crate) fn buffer_mut<R: RegistryLayout, E: EventOf<R>>(
    events: &mut R,
) -> &mut DoubleBuffer<StoreOf<E>> {
    E::__queue_mut(events).__buffer_mut()
}

#[inline(always)]
#[doc(hidden)]
pub fn view<R: RegistryLayout, E: EventOf<R>>(events: &R) -> View<'_, E> {
    buffer::<R, E>(events).view()
}

#[inline(always)]
#[doc(hidden)]
pub fn writer<R: RegistryLayout, E: EventOf<R>>(events: &mut R) -> QueueWriter<'_, StoreOf<E>> {
    E::__queue_mut(events).__buffer_mut().writer()
}
