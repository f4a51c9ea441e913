//! Writes a world in its [stored form](crate::form).

use std::collections::BTreeSet;
use std::marker::PhantomData;

use hecs::{Archetype, World};
use serde::ser::{Error, SerializeSeq, SerializeStruct};
use serde::{Serialize, Serializer};

use crate::form::{ARCHETYPES, FREE, STRUCT, StoredArchetype, VersionedWorld};
use crate::list::{ComponentList, TypeVisitor};
use crate::named::NamedWorld;
use crate::outline::WorldOutline;

/// Implements `Serialize::serialize` for a world whose components are listed by `L`.
///
/// # Errors
///
/// Fails if the world has an unlisted component or an id that is reserved and not flushed, since it
/// could not be loaded exactly. It also fails if the serializer does.
pub fn serialize<L: ComponentList, S: Serializer>(
    world: &NamedWorld,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    VersionedWorld::V1(FieldsToSave::<L> { world, list: PhantomData }).serialize(serializer)
}

struct FieldsToSave<'a, L> {
    world: &'a NamedWorld,
    list: PhantomData<L>,
}

impl<L: ComponentList> Serialize for FieldsToSave<'_, L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { world, list } = *self;
        let outline = WorldOutline::of(world, L::COMPONENTS).map_err(S::Error::custom)?;
        let archetypes =
            Vec::from_iter(outline.archetypes.iter().map(|archetype| StoredArchetype {
                components: archetype.components.iter().map(|component| component.name).collect(),
                entities: outline.entities_of(archetype),
            }));
        let names = BTreeSet::from_iter(archetypes.iter().flat_map(|stored| &stored.components));

        let mut fields = serializer.serialize_struct(STRUCT, 2 + names.len())?;
        fields.serialize_field(ARCHETYPES, &archetypes)?;
        fields.serialize_field(FREE, &outline.free)?;
        for name in names {
            fields.serialize_field(name, &ColumnToSave { name, world: &world.world, list })?;
        }
        fields.end()
    }
}

/// Serializes all the values of the component called `name`, from every archetype, as one sequence.
struct ColumnToSave<'a, L> {
    name: &'a str,
    world: &'a World,
    list: PhantomData<L>,
}

impl<L: ComponentList> Serialize for ColumnToSave<'_, L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        L::visit_type(self.name, WriteValues { world: self.world, serializer })
    }
}

struct WriteValues<'a, S> {
    world: &'a World,
    serializer: S,
}

impl<S: Serializer> TypeVisitor for WriteValues<'_, S> {
    type Output = Result<S::Ok, S::Error>;

    fn visit<T: hecs::Component + Serialize>(self) -> Self::Output {
        let parts = Vec::from_iter(self.world.archetypes().filter_map(Archetype::get::<&T>));
        let len = parts.iter().map(|part| part.len()).sum();
        let mut values = self.serializer.serialize_seq(Some(len))?;
        for part in &parts {
            part.iter().try_for_each(|value| values.serialize_element(value))?;
        }
        values.end()
    }
}
