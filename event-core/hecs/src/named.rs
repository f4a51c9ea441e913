//! Remembers what hecs does not reveal: the names of the bundles that a world was given, and an id that
//! was reserved.

use std::any::type_name;
use std::sync::atomic::{AtomicU64, Ordering};

use hecs::{Entity, World};

/// What a declared world holds.
#[derive(Default)]
pub struct NamedWorld {
    /// The world that it derefs to.
    pub world: World,
    /// The places of some archetypes, each with the type of the bundle that made it.
    bundles: Vec<(usize, &'static str)>,
    /// The bits of the id that was reserved last, or 0.
    reserved: AtomicU64,
}

impl NamedWorld {
    /// Calls `add`, which gives an entity a bundle or a component of the type `B`.
    #[inline]
    pub fn add<B, T>(&mut self, add: impl FnOnce(&mut World) -> T) -> T {
        let next_archetype = self.world.archetypes().len();
        let result = add(&mut self.world);
        if self.world.archetypes().len() > next_archetype {
            self.bundles.push((next_archetype, type_name::<B>()));
        }
        result
    }

    /// As [`World::reserve_entity`].
    #[inline]
    pub fn reserve_entity(&self) -> Entity {
        let entity = self.world.reserve_entity();
        self.reserved.store(entity.to_bits().get(), Ordering::Relaxed);
        entity
    }

    /// The id that was reserved last, which may have been flushed since.
    pub(crate) fn last_reserved(&self) -> Option<Entity> {
        Entity::from_bits(self.reserved.load(Ordering::Relaxed))
    }

    /// The type of the bundle that made the archetype at this place, if it came through [`add`](Self::add).
    pub(crate) fn bundle_of(&self, archetype: usize) -> Option<&'static str> {
        self.bundles.iter().rfind(|&&(place, _)| place == archetype).map(|&(_, name)| name)
    }

    /// The world, for a caller who replaces all of it.
    pub(crate) fn start_over(&mut self) -> &mut World {
        self.bundles.clear();
        &mut self.world
    }
}

impl From<World> for NamedWorld {
    fn from(world: World) -> Self {
        Self { world, ..Self::default() }
    }
}
