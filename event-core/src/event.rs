//! The trait `Event`, and the hidden items that its derive refers to.

use crate::queue::Queue;

/// A type that a registry can hold. `#[derive(Event)]` implements this trait.
///
/// The derive takes structs, enums and generic types, and needs no other trait.
///
/// ```
/// use event_core::prelude::*;
///
/// #[derive(Event)]
/// struct Damage { amount: u32 }
///
/// #[derive(Event)]
/// #[event(capacity = 16, overflow = "drop_oldest", transient)]
/// struct Footstep;
///
/// assert_eq!(Damage::NAME, "Damage");
/// ```
///
/// The manual lists [every key of `#[event(..)]`](crate::manual::macros#deriveevent).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event",
    label = "add `#[derive(Event)]` to `{Self}`; if it is a group, write `..{Self}`",
    note = "if it is from another crate, list a newtype: `#[derive(Event)] struct Name({Self});`"
)]
pub trait Event: Sized + 'static {
    /// The kind of queue that holds this event in a registry.
    type Queue: Queue<Event = Self>;
    /// The name that identifies this event in schemas and recordings, unless its entry in `events!` gives
    /// it another.
    const NAME: &'static str;
    /// The version of this event's shape. The first is 1.
    const VERSION: u32 = 1;

    /// Whether the type has `#[event(input)]`.
    #[doc(hidden)]
    const __INPUT: bool = false;
    /// Whether `NAME` was given with `#[event(name = "..")]`.
    #[doc(hidden)]
    const __IS_NAMED: bool = false;
    /// [`Transient`] if the type has `#[event(transient)]`, and otherwise [`Stored`].
    #[doc(hidden)]
    type __Persistence;
    /// [`Migrated`] if the type names an earlier version with `#[event(from = ..)]`, and otherwise
    /// [`Original`].
    #[doc(hidden)]
    type __Lineage;
    /// Returns the example values given with `#[event(samples = ..)]`, which help to discover the event's
    /// shape.
    #[doc(hidden)]
    fn __samples() -> impl IntoIterator<Item = Self> {
        None
    }
}

// The next four enums are the values of `Event::__Persistence` and `Event::__Lineage`. They are types, and
// not constants, because they select which trait bounds an event has to meet. For example, only a stored
// event needs serde's traits.
#[doc(hidden)]
pub enum Stored {}
#[doc(hidden)]
pub enum Transient {}
#[doc(hidden)]
pub enum Original {}
#[doc(hidden)]
pub enum Migrated {}

/// Lets the library find the type of an event's previous version. The derive implements it for an event with
/// `#[event(from = Old)]`: `with_previous` calls `finder`'s impl of [`WithPrevious`] for that type `Old`. An
/// associated type would be simpler, but could not name a previous version that is private.
#[doc(hidden)]
pub trait MigratesFrom<F> {
    fn with_previous(finder: &mut F);
}

/// The callback of [`MigratesFrom`]: a call of `found` tells the implementor that `Old` is the previous
/// version of the event `New`.
#[doc(hidden)]
pub trait WithPrevious<New, Old> {
    fn found(&mut self);
}

/// Returns whether two strings are equal. It exists because `==` on strings cannot be used in a constant.
pub const fn same_name(left: &str, right: &str) -> bool {
    let (mut left, mut right) = (left.as_bytes(), right.as_bytes());
    while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right) {
        if *a != *b {
            return false;
        }
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}
