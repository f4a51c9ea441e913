//! The schema of a registry.

use super::serde_registry::SerdeRegistry;
use super::stored::StoredEvent;
use crate::encoding::error::{CodecError, Step};
use crate::encoding::layout::Layout;
use crate::encoding::limits::CountedSizes;
use crate::registry::Registry;
use crate::registry::routing::listing::Listing;
use crate::schema::discovery::{Exporter, RootType, discover, flatten};
use crate::schema::shape::{EventSchema, OldVersion, Types};
use crate::schema::{Schema, SchemaError};

impl Schema {
    /// Describes the registry `R`.
    ///
    /// # Errors
    ///
    /// If two events have one name, a type uses something that postcard cannot carry, or a type
    /// refuses every made-up value and needs `#[event(samples = ..)]`.
    pub fn of<R: SerdeRegistry>() -> Result<Self, SchemaError> {
        Ok(Description::of_table(&R::__table())?.schema)
    }
}

/// All that discovery learns of some events.
pub struct Description {
    pub schema: Schema,
    pub layout: Layout,
    /// Where the current version of each event starts in the layout.
    pub lines: Vec<usize>,
    pub sizes: CountedSizes,
    /// Values of the current version of each event.
    #[cfg_attr(not(feature = "runner"), expect(dead_code))]
    pub examples: Vec<Vec<Vec<u8>>>,
}

/// An event to describe, which need not be in a registry.
pub struct EventVersions {
    pub name: &'static str,
    pub input: bool,
    /// Oldest first.
    pub versions: Vec<(u32, RootType)>,
}

impl Description {
    pub fn of_table<R: Registry>(table: &[&dyn StoredEvent<R>]) -> Result<Self, SchemaError> {
        // A plain loop, since each iterator adapter here is compiled anew for each registry.
        let (mut events, mut before) = (Vec::new(), None::<&Listing>);
        for event in table {
            let listing @ &Listing { name, field, input, .. } = event.listing();
            if let Some(other) = before.replace(listing).filter(|other| other.name == name) {
                return Err(SchemaError::DuplicateName { name, fields: [other.field, field] });
            }
            let mut versions = Vec::new();
            event.root_types(&mut versions);
            events.push(EventVersions { name, input, versions });
        }
        Ok(Self::of(&events)?)
    }

    /// Describes events that are sorted by name.
    pub fn of(sorted: &[EventVersions]) -> Result<Self, CodecError> {
        let (names, versions): (Vec<_>, Vec<_>) = (sorted.iter())
            .flat_map(|event| event.versions.iter().map(|(_, version)| (event.name, version)))
            .unzip();
        let mut discovered =
            discover(&versions).map_err(|(at, error)| error.within(Step::Event(names[at])))?;

        let (mut exporter, mut roots) = (Exporter::new(&discovered.graph), discovered.roots.iter());
        let (mut events, mut current_roots, mut examples) = (Vec::new(), Vec::new(), Vec::new());
        let mut built = core::mem::take(&mut discovered.examples).into_iter();
        for &EventVersions { name, input, ref versions } in sorted {
            let versions = Vec::from_iter(versions.iter().zip(&mut roots));
            current_roots.extend(versions.last().map(|&(_, root)| root));
            examples.extend(built.by_ref().take(versions.len()).last());
            // Newest first, so that the current version's types get the plain names.
            let mut versions = versions.into_iter().rev().map(|(&(version, _), &root)| {
                let shape =
                    exporter.shape(root).map_err(|error| error.within(Step::Event(name)))?;
                Ok(OldVersion { version, shape })
            });
            if let Some(OldVersion { version, shape }) = versions.next().transpose()? {
                let migrates_from = versions.collect::<Result<_, CodecError>>()?;
                events.push(EventSchema {
                    name: name.into(),
                    version,
                    input,
                    shape,
                    migrates_from,
                });
            }
        }
        let types = Types::link(exporter.types, &mut events);
        let (layout, lines) = flatten(&discovered, &current_roots)?;
        let (schema, sizes) = (Schema { events, types }, discovered.graph.sizes);
        Ok(Self { schema, layout, lines, sizes, examples })
    }
}
