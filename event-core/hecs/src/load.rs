//! Reads the fields of a world's [stored form](crate::form). `column` reads the values of one component,
//! and `stored` checks that the fields agree and builds the world.

mod column;
mod stored;

use std::any::type_name;
use std::collections::BTreeSet;
use std::fmt::{self, Formatter};
use std::marker::PhantomData;

use hecs::World;
use serde::de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use self::column::{ColumnSeed, LoadedColumn};
use self::stored::{Archetype, StoredWorld, column_lengths};
use crate::form::{ARCHETYPES, FREE, STRUCT, VersionedWorld};
use crate::list::{Component, ComponentList};

/// Implements `Deserialize::deserialize` for a world whose components are listed by `L`.
///
/// # Errors
///
/// Fails if the data is not a valid stored world with those components.
pub fn deserialize<'de, L: ComponentList, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<World, D::Error> {
    let VersionedWorld::V1(LoadedFields::<L>(stored, _)) =
        VersionedWorld::deserialize(deserializer)?;
    stored.into_world()
}

struct LoadedFields<L>(StoredWorld, PhantomData<L>);

impl<'de, L: ComponentList> Deserialize<'de> for LoadedFields<L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Skip a stored component that `world!` does not list only if an event-core `Runner` is loading the
        // world. A runner notices the skipped field, and fails unless `REMOVED_FIELDS` lists it. Any other
        // decoder would lose the data silently.
        let may_skip = is_decoder_of_runner(&deserializer);
        let visitor = FieldsVisitor::<L> { may_skip, list: PhantomData };
        Ok(Self(deserializer.deserialize_struct(STRUCT, L::FIELDS, visitor)?, PhantomData))
    }
}

/// Returns whether the values come straight from a runner's decoder. This crate does not depend on
/// event-core, so it recognizes that decoder by the name of its error type.
fn is_decoder_of_runner<'de, D: Deserializer<'de>>(deserializer: &D) -> bool {
    let error = type_name::<D::Error>();
    // For `flatten`, `tag` and `untagged`, serde first reads the whole value into memory and deserializes
    // from that copy, so the runner cannot see which fields are skipped. The copy's deserializer has the
    // runner's error type too, but unlike the runner's it says that it is human-readable.
    error.starts_with("event_core::")
        && error.ends_with("::CodecError")
        && !deserializer.is_human_readable()
}

struct FieldsVisitor<L> {
    may_skip: bool,
    list: PhantomData<L>,
}

impl<'de, L: ComponentList> Visitor<'de> for FieldsVisitor<L> {
    type Value = StoredWorld;

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("a stored hecs world")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<StoredWorld, A::Error> {
        let archetypes: Vec<Archetype> = required(fields.next_element()?, ARCHETYPES)?;
        let free = required(fields.next_element()?, FREE)?;
        let mut columns = Vec::new();
        for (name, len) in column_lengths(&archetypes) {
            let component = find::<L>(name).ok_or_else(|| unlisted(name))?;
            let seed = ColumnSeed::<L>::new(name.to_owned(), component, len);
            let column = required(fields.next_element_seed(seed)?, component.name)?;
            check_is_new(component, &columns)?;
            columns.push(column);
        }
        Ok(StoredWorld { archetypes, free, columns, skipped: BTreeSet::new() })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<StoredWorld, A::Error> {
        let (mut archetypes, mut free) = (None, None);
        let (mut columns, mut skipped) = (Vec::new(), BTreeSet::new());
        while let Some(FieldName::Any(name)) = fields.next_key()? {
            if name == ARCHETYPES {
                set_once(&mut archetypes, fields.next_value()?, ARCHETYPES)?;
            } else if name == FREE {
                set_once(&mut free, fields.next_value()?, FREE)?;
            } else if let Some(component) = find::<L>(&name) {
                check_is_new(component, &columns)?;
                let seed = ColumnSeed::<L>::new(name, component, usize::MAX);
                columns.push(fields.next_value_seed(seed)?);
            } else if self.may_skip {
                fields.next_value::<IgnoredAny>()?;
                skipped.insert(name);
            } else {
                return Err(unlisted(&name));
            }
        }
        let (archetypes, free) = (required(archetypes, ARCHETYPES)?, required(free, FREE)?);
        Ok(StoredWorld { archetypes, free, columns, skipped })
    }
}

/// The name of a struct field. It is deserialized as an identifier and not as a `String`, since some
/// formats, such as RON, write field names differently from strings.
#[derive(Deserialize)]
#[serde(field_identifier)]
enum FieldName {
    Any(String),
}

fn find<L: ComponentList>(name: &str) -> Option<&'static Component> {
    L::COMPONENTS.iter().find(|component| component.is_called(name))
}

fn unlisted<E: Error>(name: &str) -> E {
    E::custom(format_args!(
        "`world!` does not list the stored component {name:?}; list it, or if it was renamed, give it \
         `#[serde(alias = {name:?})]`"
    ))
}

/// Fails with serde's `duplicate_field` if `columns` already has this component. The error must carry the
/// component's current name. To learn the new name of a renamed field, event-core's `Runner` gives the
/// type's `Deserialize` the old name twice, and reads the name in this error.
fn check_is_new<E: Error>(component: &Component, columns: &[LoadedColumn]) -> Result<(), E> {
    if columns.iter().any(|column| column.component.name == component.name) {
        return Err(E::duplicate_field(component.name));
    }
    Ok(())
}

fn set_once<T, E: Error>(field: &mut Option<T>, value: T, name: &'static str) -> Result<(), E> {
    field.replace(value).map_or(Ok(()), |_| Err(E::duplicate_field(name)))
}

fn required<T, E: Error>(field: Option<T>, name: &'static str) -> Result<T, E> {
    field.ok_or_else(|| E::missing_field(name))
}
