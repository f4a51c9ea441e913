//! A group is one field and one subtree of the registry that includes it. Its events route through it,
//! by impls in its own crate, so that the including crate never names them.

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
    #[doc(hidden)]
    type __GroupPath: Path<Self, G>
    where
        G: Tree;
    /// `Transient` if the group's entry says so, and otherwise `Stored`.
    #[doc(hidden)]
    type __GroupListedAs;
    #[doc(hidden)]
    const __GROUP_LISTING: Listing;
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
pub trait Group {
    /// For generated code to name, which proves that this is a group.
    type __Itself;
    const __EMPTY: Self;
}
