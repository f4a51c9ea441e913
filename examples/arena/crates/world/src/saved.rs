//! The world's serialized form.

use hecs::{Component, Entity, World};
use serde::{Deserialize, Serialize};

use crate::components::{Body, Bullet};

/// For `#[serde(with = "SavedWorld")]` on a `World`. The copy goes on exactly as the original would:
/// queries give the same order, and new entities get the same ids, which events hold.
#[derive(Serialize, Deserialize)]
#[serde(remote = "World")]
pub struct SavedWorld {
    #[serde(getter = "all::<Body>")]
    bodies: Vec<(Entity, Body)>,
    #[serde(getter = "all::<Bullet>")]
    bullets: Vec<(Entity, Bullet)>,
    #[serde(getter = "free_ids")]
    free_ids: Vec<Entity>,
}

fn all<C: Component + Copy>(world: &World) -> Vec<(Entity, C)> {
    world.query::<(Entity, &C)>().iter().map(|(entity, component)| (entity, *component)).collect()
}

fn free_ids(world: &World) -> Vec<Entity> {
    world.freelist().collect()
}

impl From<SavedWorld> for World {
    fn from(saved: SavedWorld) -> Self {
        let mut world = Self::new();
        saved.bodies.into_iter().for_each(|(entity, body)| world.spawn_at(entity, (body,)));
        saved.bullets.into_iter().for_each(|(entity, bullet)| world.spawn_at(entity, (bullet,)));
        world.set_freelist(&saved.free_ids);
        world
    }
}
