//! The peer: a world that is stored as one row for each entity, with its archetypes declared by hand.

use hecs::{Entity, EntityBuilder, World};
use serde::{Deserialize, Serialize};

use super::{Health, Position, Sleeping, Velocity};

/// A query visits archetypes in the order that they were made in, so each one is made here.
pub fn new_world() -> World {
    let mut world = World::new();
    world.reserve::<(Position,)>(0);
    world.reserve::<(Position, Velocity)>(0);
    world.reserve::<(Position, Velocity, Health)>(0);
    world.reserve::<(Position, Health, Sleeping)>(0);
    world
}

#[derive(Serialize, Deserialize)]
struct Row {
    id: Entity,
    position: Option<Position>,
    velocity: Option<Velocity>,
    health: Option<Health>,
    sleeping: Option<Sleeping>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "World")]
pub struct SavedWorld {
    #[serde(getter = "rows")]
    rows: Vec<Row>,
    #[serde(getter = "free_ids")]
    free_ids: Vec<Entity>,
}

fn rows(world: &World) -> Vec<Row> {
    let mut query = world.query::<(
        Entity,
        Option<&Position>,
        Option<&Velocity>,
        Option<&Health>,
        Option<&Sleeping>,
    )>();
    let rows = query.iter().map(|(id, position, velocity, health, sleeping)| Row {
        id,
        position: position.copied(),
        velocity: velocity.copied(),
        health: health.copied(),
        sleeping: sleeping.copied(),
    });
    rows.collect()
}

fn free_ids(world: &World) -> Vec<Entity> {
    world.freelist().collect()
}

impl From<SavedWorld> for World {
    fn from(saved: SavedWorld) -> Self {
        let (mut world, mut entity) = (new_world(), EntityBuilder::new());
        for row in saved.rows {
            if let Some(position) = row.position {
                entity.add(position);
            }
            if let Some(velocity) = row.velocity {
                entity.add(velocity);
            }
            if let Some(health) = row.health {
                entity.add(health);
            }
            if let Some(sleeping) = row.sleeping {
                entity.add(sleeping);
            }
            world.spawn_at(row.id, entity.build());
        }
        world.set_freelist(&saved.free_ids);
        world
    }
}

pub fn copy(world: &World) -> World {
    SavedWorld { rows: rows(world), free_ids: free_ids(world) }.into()
}
