//! Discovers the schema of a registry, and the other facts about its events that encoding needs.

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
    /// Returns the schema of the registry `R`.
    ///
    /// # Errors
    ///
    /// If two events have the same name, or a type uses a feature of serde that postcard does not support.
    /// Also if a type's `Deserialize` rejects every value that is generated to discover its shape; such a
    /// type needs `#[event(samples = ..)]`.
    pub fn of<R: SerdeRegistry>() -> Result<Self, SchemaError> {
        Ok(Description::of_table(&R::__table())?.schema)
    }
}

/// Everything that discovering the shapes of a list of events produces. `lines` and `examples` have one
/// item for each of the schema's events, in the same order.
pub struct Description {
    pub schema: Schema,
    /// The shapes of the current versions, flattened so that the encoder can check each value against them.
    pub layout: Layout,
    /// For each event, the index in `layout` at which the entries for its current version start.
    pub lines: Vec<usize>,
    /// The sizes of the largest nested values, which bound the memory that decoding a frame can take.
    pub sizes: CountedSizes,
    /// For each event, the encoded values of its current version that were built during discovery.
    #[cfg_attr(not(feature = "runner"), expect(dead_code))]
    pub examples: Vec<Vec<Vec<u8>>>,
}

/// The name and the versions of an event whose shapes are to be discovered. The event need not be in a
/// registry.
pub struct EventVersions {
    pub name: &'static str,
    pub input: bool,
    /// The number and the type of each version, oldest first. The last is the current version.
    pub versions: Vec<(u32, RootType)>,
}

/// The events of a table, with no trace of their registry's type, so that this code is compiled only once.
#[derive(Default)]
struct EventList {
    events: Vec<EventVersions>,
    last: Option<&'static Listing>,
}

impl EventList {
    /// Adds an event, and returns its empty list of versions. Fails if the last event had the same name.
    fn add(&mut self, listing: &'static Listing) -> Result<&mut Vec<(u32, RootType)>, SchemaError> {
        let &Listing { name, field, input, .. } = listing;
        if let Some(other) = self.last.replace(listing).filter(|other| other.name == name) {
            return Err(SchemaError::DuplicateName { name, fields: [other.field, field] });
        }
        let index = self.events.len();
        self.events.push(EventVersions { name, input, versions: Vec::new() });
        Ok(&mut self.events[index].versions)
    }

    fn describe(self) -> Result<Description, SchemaError> {
        Ok(Description::of(&self.events)?)
    }
}

impl Description {
    /// Discovers the shapes of the events in `table`, which lists a registry's events that are not transient,
    /// sorted by name. Two events with the same name are an error.
    pub fn of_table<R: Registry>(table: &[&dyn StoredEvent<R>]) -> Result<Self, SchemaError> {
        let mut list = EventList::default();
        for event in table {
            event.root_types(list.add(event.listing())?);
        }
        list.describe()
    }

    /// Discovers the shapes of all versions of the events, which must be sorted by name.
    pub fn of(sorted: &[EventVersions]) -> Result<Self, CodecError> {
        let (names, versions): (Vec<_>, Vec<_>) = (sorted.iter())
            .flat_map(|event| event.versions.iter().map(|(_, version)| (event.name, version)))
            .unzip();
        let mut discovered =
            discover(&versions).map_err(|(at, error)| error.within(Step::Event(names[at])))?;

        let mut exporter = Exporter::new(&discovered.graph);
        // `roots` and `built` have one item for each version of each event, in the order of `sorted`.
        let mut roots = discovered.roots.iter();
        let (mut events, mut current_roots, mut examples) = (Vec::new(), Vec::new(), Vec::new());
        let mut built = core::mem::take(&mut discovered.examples).into_iter();
        for &EventVersions { name, input, ref versions } in sorted {
            let versions = Vec::from_iter(versions.iter().zip(&mut roots));
            current_roots.extend(versions.last().map(|&(_, root)| root));
            examples.extend(built.by_ref().take(versions.len()).last());
            // Export the newest version first. If types of several versions share a name, the current
            // version's type then gets that name unchanged in the schema.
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
