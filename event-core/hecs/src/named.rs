//! Remembers two things that hecs does not reveal, for the checks made when a world is copied or saved:
//! the type names of the bundles that created archetypes, and the entity id that was reserved last.

use std::any::type_name;
use std::sync::atomic::{AtomicU64, Ordering};

use hecs::{Entity, World};

/// The only field of a type that `world!` declares: a hecs world, with notes that help to detect and
/// explain why it cannot be copied or saved.
#[derive(Default)]
pub struct NamedWorld {
    /// The hecs world that the declared type derefs to.
    pub world: World,
    /// For each archetype that was created through `add`, its index, and the type name of the bundle
    /// that created it. The error for an unlisted component shows that name.
    bundles: Vec<(usize, &'static str)>,
    /// The entity id that was reserved last, as from `Entity::to_bits`, or 0 if none was.
    reserved: AtomicU64,
}

impl NamedWorld {
    /// Calls `add`, which gives an entity a bundle or a component of the type `B`. If that creates an
    /// archetype, this remembers the name of `B` for error messages.
    #[inline]
    pub fn add<B, T>(&mut self, add: impl FnOnce(&mut World) -> T) -> T {
        let next_archetype = self.world.archetypes().len();
        let result = add(&mut self.world);
        if self.world.archetypes().len() > next_archetype {
            self.bundles.push((next_archetype, type_name::<B>()));
        }
        result
    }

    /// Calls [`World::reserve_entity`] and remembers the id, so that copying or saving can detect that
    /// it has not been flushed.
    #[inline]
    pub fn reserve_entity(&self) -> Entity {
        let entity = self.world.reserve_entity();
        self.reserved.store(entity.to_bits().get(), Ordering::Relaxed);
        entity
    }

    /// Returns the entity id that was reserved last. It may have been flushed since.
    pub(crate) fn last_reserved(&self) -> Option<Entity> {
        Entity::from_bits(self.reserved.load(Ordering::Relaxed))
    }

    /// Returns the type name of the bundle that created the archetype with this index, if it was
    /// created through [`add`](Self::add).
    pub(crate) fn bundle_of(&self, archetype: usize) -> Option<&'static str> {
        self.bundles.iter().rfind(|&&(place, _)| place == archetype).map(|&(_, name)| name)
    }

    /// Forgets the type names of the bundles that created the archetypes, which are kept for error
    /// messages. Returns the world to a caller that is about to replace all its contents.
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
