//! The list of components that `world!` generates for a world type, in the form that the rest of this
//! crate uses.

use std::any::TypeId;

use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::copy;

/// The list of components of one world type. `world!` implements it for the type that it declares.
pub trait ComponentList {
    /// One entry for each component that is listed in `world!`.
    const COMPONENTS: &'static [Component];
    /// Every field name that a stored world can have: `archetypes`, `free`, and each component's name
    /// and aliases.
    const FIELDS: &'static [&'static str];

    /// Calls `visitor` with the type of the listed component that has this name.
    fn visit_type<V: TypeVisitor>(name: &str, visitor: V) -> V::Output;
}

/// A callback that is generic over a component's type. Serializing and deserializing use it because
/// they are also generic over the serde format, so they cannot be function pointers in [`Component`].
pub trait TypeVisitor {
    /// The value that the callback returns.
    type Output;

    /// Runs the callback for the component type `T`.
    fn visit<T: hecs::Component + Serialize + DeserializeOwned>(self) -> Self::Output;
}

/// A marker that `world!` implements for each listed component type `T`. A type that is listed twice
/// then gives conflicting impls, and does not compile.
pub trait Lists<T> {}

/// One component that is listed in `world!`: its stored name, its aliases, and type-erased functions
/// for it.
pub struct Component {
    pub(crate) name: &'static str,
    aliases: &'static [&'static str],
    pub(crate) type_id: fn() -> TypeId,
    pub(crate) add_type: fn(&mut ColumnBatchType) -> &mut ColumnBatchType,
    pub(crate) clone_to_batch: fn(&Archetype, &ColumnBatchBuilder),
    pub(crate) clone_in_place: fn(&Archetype, &Archetype),
}

impl Component {
    /// Creates the entry for the component type `T`, which is stored under `name`.
    pub const fn of<T: hecs::Component + Clone>(
        name: &'static str,
        aliases: &'static [&'static str],
    ) -> Self {
        Self {
            name,
            aliases,
            type_id: TypeId::of::<T>,
            add_type: ColumnBatchType::add::<T>,
            clone_to_batch: copy::clone_to_batch::<T>,
            clone_in_place: copy::clone_in_place::<T>,
        }
    }

    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.name == name || self.aliases.contains(&name)
    }
}

/// Returns whether `name` occurs exactly once in `names`.
pub const fn occurs_once(name: &str, mut names: &[&str]) -> bool {
    let mut count = 0;
    while let [first, rest @ ..] = names {
        count += are_equal(first.as_bytes(), name.as_bytes()) as usize;
        names = rest;
    }
    count == 1
}

/// Compares two byte slices. It is written by hand because a `const fn` cannot use `==` on slices.
const fn are_equal(mut left: &[u8], mut right: &[u8]) -> bool {
    while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right)
        && *a == *b
    {
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}
