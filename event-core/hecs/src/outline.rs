//! A world's *outline* is all that a copy needs but the values of its components: the archetypes in order,
//! the entities of each in order, and the free list.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use hecs::{Archetype, Entity, TypeIdMap, World};

use crate::list::Component;
use crate::named::NamedWorld;

/// How many generations of an id are tried, to learn whether that id is reserved.
const GENERATIONS_TO_TRY: u64 = 1024;

pub struct WorldOutline<'a> {
    pub archetypes: Vec<ArchetypeOutline<'a>>,
    /// The entities of one archetype after another.
    pub entities: Vec<Entity>,
    pub free: Vec<Entity>,
}

pub struct ArchetypeOutline<'a> {
    pub storage: &'a Archetype,
    /// They are sorted by name, since the order that hecs gives them depends on the build.
    pub components: Vec<&'a Component>,
    /// Where its entities are in [`WorldOutline::entities`].
    pub range: Range<usize>,
}

/// Why no exact copy of a world can be made.
pub enum Obstacle {
    Unlisted { entity: Option<Entity>, beside: Vec<&'static str>, bundle: Option<&'static str> },
    Reserved,
}

impl<'a> WorldOutline<'a> {
    pub fn of(named: &'a NamedWorld, list: &'a [Component]) -> Result<Self, Obstacle> {
        let world = &named.world;
        let (entities, free) = (entities_in_order(world), Vec::from_iter(world.freelist()));
        if has_reserved_ids(named, &entities, &free) {
            return Err(Obstacle::Reserved);
        }

        let listed = TypeIdMap::from_iter(list.iter().map(|entry| ((entry.type_id)(), entry)));
        let mut archetypes = Vec::with_capacity(world.archetypes().len());
        let mut range = 0..0;
        for storage in world.archetypes() {
            range = range.end..range.end + storage.len() as usize;
            let mut components =
                Vec::from_iter(storage.component_types().filter_map(|id| listed.get(&id).copied()));
            components.sort_unstable_by_key(|component| component.name);
            if components.len() < storage.component_types().len() {
                let beside = components.iter().map(|component| component.name).collect();
                return Err(Obstacle::Unlisted {
                    entity: entities[range].first().copied(),
                    beside,
                    bundle: named.bundle_of(archetypes.len()),
                });
            }
            archetypes.push(ArchetypeOutline { storage, components, range: range.clone() });
        }
        Ok(Self { archetypes, entities, free })
    }

    pub fn entities_of(&self, archetype: &ArchetypeOutline<'_>) -> &[Entity] {
        &self.entities[archetype.range.clone()]
    }
}

pub fn entities_in_order(world: &World) -> Vec<Entity> {
    let mut entities = Vec::with_capacity(world.len() as usize);
    // hecs runs `for_each` as one tight loop for each archetype, which `collect` does not get.
    world.query::<Entity>().iter().for_each(|entity| entities.push(entity));
    entities
}

/// In a flushed world, the living and the free ids count up from 0 with no gap. A reserved id is neither,
/// so it leaves a gap or comes right after them all.
fn has_reserved_ids(named: &NamedWorld, entities: &[Entity], free: &[Entity]) -> bool {
    let count = (entities.len() + free.len()) as u64;
    let highest = entities.iter().chain(free).map(|entity| entity.id()).max();
    let mut guesses = (1..=GENERATIONS_TO_TRY)
        .filter_map(|generation| Entity::from_bits(generation << 32 | count))
        .chain(named.last_reserved().filter(|entity| u64::from(entity.id()) >= count));
    highest.is_some_and(|id| u64::from(id) >= count)
        || guesses.any(|guess| named.world.contains(guess))
}

impl Display for Obstacle {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unlisted { entity, beside, bundle } => {
                match entity {
                    Some(entity) => write!(f, "entity {entity:?} has")?,
                    None => f.write_str("an empty archetype has")?,
                }
                write!(f, " a component that `world!` does not list, beside {beside:?}; ")?;
                match bundle {
                    Some(bundle) => write!(f, "it came with `{bundle}`")?,
                    None => f.write_str("hecs does not reveal its name")?,
                }
                f.write_str("; list each component that the game inserts, even for a moment")
            }
            Self::Reserved => f.write_str(
                "an id from `reserve_entity` is not yet a part of the world; call `flush` first",
            ),
        }
    }
}
