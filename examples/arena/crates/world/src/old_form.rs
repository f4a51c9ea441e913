//! Reads a world in today's form, or in the one that old recordings have.

use std::fmt::{self, Formatter};

use hecs::Entity;
use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeSeed, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::components::{Body, Bullet};
use crate::world::ArenaWorld;

#[derive(Deserialize)]
struct OldWorld {
    bodies: Vec<(Entity, Body)>,
    bullets: Vec<(Entity, Bullet)>,
    free_ids: Vec<Entity>,
}

impl From<OldWorld> for ArenaWorld {
    fn from(old: OldWorld) -> Self {
        let mut world = Self::new();
        old.bodies.into_iter().for_each(|(entity, body)| world.spawn_at(entity, (body,)));
        old.bullets.into_iter().for_each(|(entity, bullet)| world.spawn_at(entity, (bullet,)));
        world.set_freelist(&old.free_ids);
        world
    }
}

/// For `#[serde(deserialize_with)]`. Both forms are maps, and the first key tells them apart.
///
/// # Errors
///
/// If the data is in neither form.
pub fn read_any_form<'de, D: Deserializer<'de>>(input: D) -> Result<ArenaWorld, D::Error> {
    input.deserialize_map(AnyForm)
}

struct AnyForm;

impl<'de> Visitor<'de> for AnyForm {
    type Value = ArenaWorld;

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("a world")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<ArenaWorld, A::Error> {
        let first_key: Option<String> = map.next_key()?;
        let is_old = first_key.as_deref() == Some("bodies");
        let whole = MapAccessDeserializer::new(Rewound { first_key, map });
        if is_old {
            OldWorld::deserialize(whole).map(ArenaWorld::from)
        } else {
            ArenaWorld::deserialize(whole)
        }
    }
}

/// A map with its first key put back.
struct Rewound<A> {
    first_key: Option<String>,
    map: A,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Rewound<A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        match self.first_key.take() {
            Some(key) => seed.deserialize(key.into_deserializer()).map(Some),
            None => self.map.next_key_seed(seed),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}
