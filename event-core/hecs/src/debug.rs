//! Prints a world's entities with the names of their components.

use std::any::TypeId;
use std::fmt::{self, Formatter};

use hecs::World;

use crate::list::ComponentList;

/// Implements `Debug::fmt` for a world whose components are listed by `L`. It prints the names of each
/// entity's components and not their values, so it works even with unlisted components, or while a
/// query has components borrowed.
///
/// # Errors
///
/// If the formatter fails.
pub fn debug<L: ComponentList>(name: &str, world: &World, f: &mut Formatter<'_>) -> fmt::Result {
    let name_of = |id: TypeId| {
        let listed = L::COMPONENTS.iter().find(|component| (component.type_id)() == id);
        listed.map_or("<unlisted>", |component| component.name)
    };
    let entries = world.iter().map(|entity| {
        let mut names = Vec::from_iter(entity.component_types().map(name_of));
        names.sort_unstable();
        (entity.entity(), names)
    });
    write!(f, "{name} ")?;
    f.debug_map().entries(entries).finish()
}
