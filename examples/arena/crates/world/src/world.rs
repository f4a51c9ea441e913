//! The world, which can be copied and saved.

use crate::components::{Body, Bullet};

event_hecs::world! {
    pub struct ArenaWorld { body: Body, bullet: Bullet }
}

impl ArenaWorld {
    /// Both archetypes exist from the start, since the old stored form does not say which ones a world had.
    pub fn new() -> Self {
        let mut world = Self::default();
        world.reserve::<(Body,)>(0);
        world.reserve::<(Bullet,)>(0);
        world
    }
}
