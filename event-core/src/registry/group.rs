//! Groups: registries, usually from plugins, that another registry includes as one field and as one
//! subtree of its entries. The impls that lead to a group's events are in the group's own crate, so the
//! crate that includes the group never has to name those events.

use super::operations::Registry;
use super::routing::listing::Listing;
use super::routing::path::Path;
use super::routing::tree::Tree;

/// Says that a registry includes the group `G`. [`events!`](crate::events) implements it.
///
/// With this one bound, a plugin's systems can read and send every event of its group, private ones
/// too, in a game that they never see. A group includes itself, so its tests need no game.
///
/// ```
/// mod physics {
///     use event_core::prelude::*;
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
    /// A type that locates the group's part of this registry's slots (a tree with one value for each type of
    /// event).
    #[doc(hidden)]
    type __GroupPath: Path<Self, G>
    where
        G: Tree;
    /// `Transient` if the group's entry in this registry is marked `transient`, and otherwise `Stored`.
    #[doc(hidden)]
    type __GroupListedAs;
    #[doc(hidden)]
    const __GROUP_LISTING: Listing;
    #[doc(hidden)]
    fn __group(&self) -> &G;
    #[doc(hidden)]
    fn __group_mut(&mut self) -> &mut G;
}

/// A registry that was declared with `#[event(group)]`, so that other registries can include it.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a group of events",
    label = "only a group follows `..`",
    note = "if `{Self}` is an event, remove the `..`",
    note = "if it is a registry, put `#[event(group)]` before its `struct`"
)]
pub trait Group {
    /// Always `Self`. Generated code names this type to check that an entry after `..` really is a group.
    type __Itself;
    const __EMPTY: Self;
}
