//! The trait `EventOf`, which links an event to a registry, and functions that use it to find the event's
//! queue or slot.

use super::listing::{Joined, Listing, Written};
use super::path::{Here, Path};
use super::slots::Family;
use super::tree::{Leaf, Tree};
use crate::event::Event;
use crate::queue::{DoubleBuffer, Queue, QueueWriter};

/// Says that an event is listed in the registry `R`, or in one of its groups.
/// [`events!`](crate::events) implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event of `{R}`",
    label = "add `{Self}` to the `events!` list of `{R}`"
)]
pub trait EventOf<R: Tree>: Event {
    /// A type that locates this event's value in the registry's slots (a tree with one value for each type of
    /// event).
    #[doc(hidden)]
    type __Path: Path<R, Leaf<Self>>;
    /// Whether the registry lists this event as `Stored` or as `Transient`. For an event of a group, it
    /// is a pair: the marker of the group's entry in the registry, and the marker of the event within the
    /// group.
    #[doc(hidden)]
    type __ListedAs;
    /// What the event's own entry in `events!` says.
    #[doc(hidden)]
    const __WRITTEN: Written<Self>;
    /// The name prefix, field and input flag that the registry gives to the group that contains the event, or
    /// `Listing::NONE` if the registry lists the event directly.
    #[doc(hidden)]
    const __GROUP: Listing = Listing::NONE;
    /// The event's full name, the path of its field in the registry, and whether it is an input. They combine
    /// the attributes of its type, of its entry in `events!` and of its group.
    #[doc(hidden)]
    const __LISTING: &'static Listing = &Listing {
        name: const { &Joined::new(Self::__GROUP.name, "", Self::__WRITTEN.name()) }.as_str(),
        field: const { &Joined::new(Self::__GROUP.field, ".", Self::__WRITTEN.field) }.as_str(),
        input: Self::__GROUP.input || Self::__WRITTEN.input || Self::__INPUT,
    };

    #[doc(hidden)]
    fn __queue(events: &R) -> &Self::Queue;
    #[doc(hidden)]
    fn __queue_mut(events: &mut R) -> &mut Self::Queue;
}

/// A decoy impl, which is never called and only improves compile errors. If an event had just one impl of
/// `EventOf<R>`, rustc would infer `R` from that impl before it looked at a call's arguments. Its error
/// would then name a registry that the caller never passed.
#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<E: Event> EventOf<Leaf<E>> for E {
    type __Path = Here;
    type __ListedAs = ();
    const __WRITTEN: Written<E> = Written { field: "", name: "", input: false, debug: None };

    fn __queue(_: &Leaf<E>) -> &E::Queue {
        unreachable!()
    }

    fn __queue_mut(_: &mut Leaf<E>) -> &mut E::Queue {
        unreachable!()
    }
}

pub type StoreOf<E> = <<E as Event>::Queue as Queue>::__Store;

#[inline(always)]
pub fn buffer<R: Tree, E: EventOf<R>>(events: &R) -> &DoubleBuffer<StoreOf<E>> {
    E::__queue(events).__buffer()
}

#[inline]
pub fn buffer_mut<R: Tree, E: EventOf<R>>(events: &mut R) -> &mut DoubleBuffer<StoreOf<E>> {
    E::__queue_mut(events).__buffer_mut()
}

#[inline(always)]
pub fn writer<R: Tree, E: EventOf<R>>(events: &mut R) -> QueueWriter<'_, StoreOf<E>> {
    E::__queue_mut(events).__buffer_mut().writer()
}

#[inline]
pub fn slot<'s, R: Tree, E: EventOf<R>, F: Family + 's>(
    slots: &'s R::__Slots<F>,
) -> &'s F::Of<E::Queue> {
    E::__Path::get::<F>(slots)
}

#[inline(always)]
pub fn slot_mut<'s, R: Tree, E: EventOf<R>, F: Family + 's>(
    slots: &'s mut R::__Slots<F>,
) -> &'s mut F::Of<E::Queue> {
    E::__Path::get_mut::<F>(slots)
}
