use crate::queue::Queue;

/// A type that a registry can hold. Implement it with `#[derive(Event)]`, never by hand.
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
    /// What identifies this event in schemas and recordings, unless its entry renames it.
    const NAME: &'static str;
    /// The version of this event's shape. The first is 1.
    const VERSION: u32 = 1;

    #[doc(hidden)]
    const __INPUT: bool = false;
    /// Whether `NAME` was given with `#[event(name = "..")]`.
    #[doc(hidden)]
    const __IS_NAMED: bool = false;
    /// [`Stored`] or [`Transient`].
    #[doc(hidden)]
    type __Persistence;
    /// [`Original`] or [`Migrated`].
    #[doc(hidden)]
    type __Lineage;
    #[doc(hidden)]
    fn __samples() -> impl IntoIterator<Item = Self> {
        None
    }
}

// These are types, not constants, because they decide which bounds an event has to meet.
#[doc(hidden)]
pub enum Stored {}
#[doc(hidden)]
pub enum Transient {}
#[doc(hidden)]
pub enum Original {}
#[doc(hidden)]
pub enum Migrated {}

/// Names the version before an event to `F`. An associated type could not name a private one.
#[doc(hidden)]
pub trait MigratesFrom<F> {
    fn with_previous(finder: &mut F);
}

/// Is told that `Old` is the version before `New`.
#[doc(hidden)]
pub trait WithPrevious<New, Old> {
    fn found(&mut self);
}

/// `==`, which constants cannot use on strings.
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
