//! The parts of the stored form that saving and loading share.
//!
//! A stored world is a struct of its archetypes, its free list, and a *column* for each component that an
//! archetype names. A column has that component's values for one archetype after another.
//!
//! Columns are fields and not the entries of a map, so a runner's rules for renamed and removed fields hold
//! for them. They are sorted by name, so a format that keeps no field names, such as postcard, can tell them
//! apart by the names in the archetypes.

use serde::{Deserialize, Serialize};

pub const STRUCT: &str = "WorldV1";
/// The field that has the archetypes.
pub const ARCHETYPES: &str = "archetypes";
/// The field that has the free list.
pub const FREE: &str = "free";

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
