//! Checks that the parts of a stored world agree, and builds the world from them.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use hecs::{Entity, World};
use serde::de::Error;

use super::column::LoadedColumn;
use crate::batch;
use crate::form::StoredArchetype;

pub type Archetype = StoredArchetype<String, Vec<Entity>>;

pub struct StoredWorld {
    pub archetypes: Vec<Archetype>,
    pub free: Vec<Entity>,
    pub columns: Vec<LoadedColumn>,
    /// The names of the stored components that this build's `world!` does not list, and whose values
    /// were skipped.
    pub skipped: BTreeSet<String>,
}

impl StoredWorld {
    /// Validates the stored data, and builds the world. Stored components that this build's `world!` does
    /// not list were skipped during deserialization, and are left out. Archetypes that differed only in
    /// those components become one, since hecs adds new entities to an existing archetype with the same
    /// components.
    pub fn into_world<E: Error>(mut self) -> Result<World, E> {
        self.check_ids()?;
        self.check_names()?;
        self.check_lengths()?;

        let mut world = World::new();
        for Archetype { components: names, entities } in &self.archetypes {
            let mut columns = Vec::from_iter(
                self.columns.iter_mut().filter(|column| names.contains(&column.stored_name)),
            );
            let components = Vec::from_iter(columns.iter().map(|column| column.component));
            batch::spawn(&mut world, entities, &components, |batch| {
                for column in &mut columns {
                    column.values.move_to_batch(entities.len(), batch);
                }
            });
        }
        world.set_freelist(&self.free);
        Ok(world)
    }

    /// Checks that the living and the free entity ids together count up from 0, with no gap or repeat,
    /// as they do in any valid world. hecs allocates memory for every id up to the highest, so this
    /// check also keeps a small corrupt file from causing a huge allocation.
    fn check_ids<E: Error>(&self) -> Result<(), E> {
        let lists = self.archetypes.iter().map(|archetype| &archetype.entities).chain([&self.free]);
        let count = lists.clone().map(Vec::len).sum();
        let mut is_taken = vec![false; count];
        for id in lists.flatten().map(|entity| entity.id()) {
            let Some(is_taken) = is_taken.get_mut(id as usize) else {
                return Err(E::custom(format_args!(
                    "the entity id {id} is too high for a world of {count} living and free ids"
                )));
            };
            if mem::replace(is_taken, true) {
                return Err(E::custom(format_args!(
                    "the entity id {id} stands twice among the living and free ids"
                )));
            }
        }
        Ok(())
    }

    fn check_names<E: Error>(&self) -> Result<(), E> {
        for archetype in &self.archetypes {
            let mut seen = BTreeSet::new();
            if let Some(name) = archetype.components.iter().find(|&name| !seen.insert(name)) {
                return Err(E::custom(format_args!(
                    "an archetype has the component {name:?} twice"
                )));
            }
        }
        Ok(())
    }

    fn check_lengths<E: Error>(&self) -> Result<(), E> {
        let mut lengths = column_lengths(&self.archetypes);
        for LoadedColumn { stored_name: name, values, .. } in &self.columns {
            let (values, entities) = (values.remaining(), lengths.remove(&**name).unwrap_or(0));
            if values != entities {
                return Err(E::custom(format_args!(
                    "the component {name:?} has {values} values for {entities} entities"
                )));
            }
        }
        match lengths.keys().find(|&&name| !self.skipped.contains(name)) {
            Some(name) => {
                Err(E::custom(format_args!("the component {name:?} has no stored values")))
            }
            None => Ok(()),
        }
    }
}

/// Returns how many entities have each component, keyed by the component's stored name.
pub fn column_lengths(archetypes: &[Archetype]) -> BTreeMap<&str, usize> {
    let mut lengths = BTreeMap::<_, usize>::new();
    for Archetype { components, entities } in archetypes {
        for name in components {
            let length = lengths.entry(name.as_str()).or_default();
            *length = length.saturating_add(entities.len());
        }
    }
    lengths
}
