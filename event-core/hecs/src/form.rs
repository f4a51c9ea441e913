//! The parts of a world's serialized form that saving and loading share.
//!
//! A stored world is a struct. Its fields are the archetypes, the list of free entity ids, and a
//! *column* for each component that any archetype has. A column holds all the values of that component:
//! those of the first archetype that has it, then those of the next, and so on.
//!
//! Columns are struct fields and not the entries of a map, so a runner's rules for renamed and removed
//! fields apply to them. They are sorted by name. So in a format that stores no field names, such as
//! postcard, the component names in the archetypes are enough to work out which column is which.

use serde::{Deserialize, Serialize};

/// The name that serde is given for the struct of a stored world.
pub const STRUCT: &str = "WorldV1";
/// The name of the stored world's field that holds the archetypes.
pub const ARCHETYPES: &str = "archetypes";
/// The name of the stored world's field that holds the list of free entity ids.
pub const FREE: &str = "free";

/// Wraps a stored world in a variant that names the version of its format.
#[derive(Serialize, Deserialize)]
#[serde(rename = "World")]
pub enum VersionedWorld<T> {
    V1(T),
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Archetype")]
pub struct StoredArchetype<Name, Entities> {
    pub components: Vec<Name>,
    pub entities: Entities,
}
