//! A world's list of components, as the macro gives it to the rest of this crate.

use std::any::TypeId;

use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::copy;

/// The components of one world type.
pub trait ComponentList {
    /// The entries of the list.
    const COMPONENTS: &'static [Component];
    /// Each name that a field of the stored form can have, with the aliases.
    const FIELDS: &'static [&'static str];

    /// Calls `visitor` with the type of the listed component that has this name.
    fn visit_type<V: TypeVisitor>(name: &str, visitor: V) -> V::Output;
}

/// Work on a component's type that is also generic over a serde format, so that no function pointer in
/// [`Component`] can do it.
pub trait TypeVisitor {
    /// The result of the work.
    type Output;

    /// Does the work for the type `T`.
    fn visit<T: hecs::Component + Serialize + DeserializeOwned>(self) -> Self::Output;
}

/// The macro implements this once for each entry, so a type that is listed twice does not compile.
pub trait Lists<T> {}

/// One entry of the list.
pub struct Component {
    pub(crate) name: &'static str,
    aliases: &'static [&'static str],
    pub(crate) type_id: fn() -> TypeId,
    pub(crate) add_type: fn(&mut ColumnBatchType) -> &mut ColumnBatchType,
    pub(crate) clone_to_batch: fn(&Archetype, &ColumnBatchBuilder),
    pub(crate) clone_in_place: fn(&Archetype, &Archetype),
}

impl Component {
    /// The entry for the type `T`.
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

/// Whether exactly one of `names` is `name`.
pub const fn occurs_once(name: &str, mut names: &[&str]) -> bool {
    let mut count = 0;
    while let [first, rest @ ..] = names {
        count += are_equal(first.as_bytes(), name.as_bytes()) as usize;
        names = rest;
    }
    count == 1
}

/// A `const fn` cannot use `==` on slices.
const fn are_equal(mut left: &[u8], mut right: &[u8]) -> bool {
    while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right)
        && *a == *b
    {
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}
