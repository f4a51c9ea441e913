//! A world's *outline* is everything that a copy needs except the components' values: the archetypes in
//! order, the entities of each archetype in order, and the list of free ids.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use hecs::{Archetype, Entity, TypeIdMap, World};

use crate::list::Component;
use crate::named::NamedWorld;

/// How many generations (hecs's count of how often an id has been reused) are tried for an entity id, to
/// find out whether `reserve_entity` has handed that id out. hecs reveals a reserved id only through
/// `contains`, which needs the right generation.
const GENERATIONS_TO_TRY: u64 = 1024;

pub struct WorldOutline<'a> {
    pub archetypes: Vec<ArchetypeOutline<'a>>,
    /// All living entities, grouped by archetype, in the order in which a query visits them.
    pub entities: Vec<Entity>,
    pub free: Vec<Entity>,
}

pub struct ArchetypeOutline<'a> {
    pub storage: &'a Archetype,
    /// The archetype's components, sorted by name, since the order in which hecs lists them depends on
    /// the build.
    pub components: Vec<&'a Component>,
    /// The indices of this archetype's entities in [`WorldOutline::entities`].
    pub range: Range<usize>,
}

/// The reason why a world cannot be copied or saved exactly.
pub enum Obstacle {
    /// An archetype has a component that `world!` does not list. The fields help the user to identify
    /// it: an entity that has it, the archetype's listed components, and the bundle that created the
    /// archetype.
    Unlisted { entity: Option<Entity>, beside: Vec<&'static str>, bundle: Option<&'static str> },
    /// An entity id has been reserved, and the world has not been flushed since.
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
    // `for_each` is faster than `collect` here, since hecs runs it as one tight loop for each
    // archetype.
    world.query::<Entity>().iter().for_each(|entity| entities.push(entity));
    entities
}

/// Returns whether the world has an entity id that is reserved and not yet flushed.
///
/// In a flushed world, the living and the free ids together count up from 0 with no gap. A reserved id
/// is in neither list. So it either leaves a gap, or is the id right after them all, which is found by
/// guessing its generation.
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
