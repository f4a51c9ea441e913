//! The components, and the questions that several systems ask of them.

use hecs::{Entity, World};
use serde::{Deserialize, Serialize};

use crate::grid::{Cell, Direction};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Player,
    Hunter,
    Barrel,
}

/// Something that fills a cell and can be hurt.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Body {
    pub kind: Kind,
    pub at: Cell,
    pub facing: Direction,
    pub health: u8,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Bullet {
    pub at: Cell,
    pub toward: Direction,
}

impl Body {
    pub fn new(kind: Kind, at: Cell) -> Self {
        let health = match kind {
            Kind::Player => 9,
            Kind::Hunter => 2,
            Kind::Barrel => 1,
        };
        Self { kind, at, facing: Direction::Right, health }
    }
}

fn find(world: &World, is_wanted: impl Fn(&Body) -> bool) -> Option<(Entity, Body)> {
    let mut bodies = world.query::<(Entity, &Body)>();
    bodies.iter().find(|(_, body)| is_wanted(body)).map(|(entity, body)| (entity, *body))
}

pub fn body_at(world: &World, cell: Cell) -> Option<(Entity, Body)> {
    find(world, |body| body.at == cell)
}

pub fn player(world: &World) -> Option<(Entity, Body)> {
    find(world, |body| body.kind == Kind::Player)
}
