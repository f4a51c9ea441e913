//! A description of the bytes of every event.

mod changes;
mod compare;
mod error;
mod file_check;
mod fingerprint;
mod json;
pub mod shape;
pub mod trace;

pub use changes::{Change, Changes};
pub use error::SchemaError;
pub use file_check::assert_schema_file;
#[cfg(feature = "record")]
pub use {changes::Kind as ChangeKind, json::MAX_SCHEMA_BYTES};

use crate::wire::erased::ErasedEvent;
use crate::wire::error::Step;
use crate::wire::variants::VariantCounts;
use crate::{Registry, SerdeRegistry};
use shape::{EventSchema, OldVersion, Types};
use trace::{Largest, Tracer};

/// The name, version and wire shape of every event of a registry, transient ones aside.
///
/// Shapes are traced from `Deserialize`, so they are true to the bytes, and the types of fields need
/// no further derive. Modules, Rust type names and the order of the registry do not matter.
///
/// ```
/// use event_core::{Schema, prelude::*};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Event, Serialize, Deserialize)]
/// struct Damage { amount: u32 }
/// #[derive(Event, Serialize, Deserialize)]
/// #[event(name = "Damage")]
/// struct WiderDamage { amount: u64 }
///
/// events!(struct Old<Damage>);
/// events!(struct New<WiderDamage>);
///
/// let (old, new) = (Schema::of::<Old>()?, Schema::of::<New>()?);
/// assert_ne!(old.fingerprint(), new.fingerprint());
/// let changes = new.changes_from(&old);
/// assert!(changes.breaks_recordings());
/// assert!(changes.to_string().contains("Damage.amount"));
/// # Ok::<(), event_core::SchemaError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Schema {
    /// Sorted by name. A packet names a type by its place here.
    pub(crate) events: Vec<EventSchema>,
    pub(crate) types: Types,
}

impl Schema {
    /// Describes the registry `R`.
    ///
    /// # Errors
    ///
    /// If two events have one name, a type uses something that postcard cannot carry, or a type
    /// refuses every made-up value and needs `#[event(samples = ..)]`.
    pub fn of<R: SerdeRegistry>() -> Result<Self, SchemaError> {
        Self::trace(&R::__table().0).map(|(schema, ..)| schema)
    }

    /// A hash of the names, versions and shapes. Peers with equal fingerprints read each other's
    /// packets. It is the same on every platform and in every release.
    #[must_use]
    pub fn fingerprint(&self) -> u64 {
        fingerprint::of(self)
    }

    /// What changed since `old`, and whom each change breaks.
    #[must_use]
    pub fn changes_from(&self, old: &Self) -> Changes {
        compare::schemas(old, self)
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.events.binary_search_by(|event| event.name.as_str().cmp(name)).ok()
    }

    pub(crate) fn trace<R: Registry>(
        table: &[&dyn ErasedEvent<R>],
    ) -> Result<(Self, Largest, VariantCounts), SchemaError> {
        let entries = || table.iter().map(|event| event.entry());
        if let Some((a, b)) = entries().zip(entries().skip(1)).find(|(a, b)| a.name == b.name) {
            return Err(SchemaError::DuplicateName { name: a.name, fields: [a.field, b.field] });
        }

        let mut tracer = Tracer::default();
        let mut events = Vec::new();
        for event in table {
            let entry = event.entry();
            let at_event =
                |error: crate::CodecError| SchemaError::from(error.within(Step::Event(entry.name)));
            let mut traced = Vec::new();
            event.trace(&mut tracer, &mut traced).map_err(at_event)?;
            // Newest first, so that the current version's types get the plain names.
            let mut versions = traced.iter().rev().map(|traced| {
                let shape = tracer.export(traced).map_err(at_event)?;
                Ok(OldVersion { version: traced.version, shape })
            });
            if let Some(OldVersion { version, shape }) = versions.next().transpose()? {
                let migrates_from = versions.collect::<Result<_, SchemaError>>()?;
                let (name, input) = (entry.name.to_owned(), entry.input);
                events.push(EventSchema { name, version, input, shape, migrates_from });
            }
        }
        let (types, largest, variants) = tracer.finish();
        let types = Types::link(types, &mut events);
        Ok((Self { events, types }, largest, variants))
    }
}

/// Two schemas are equal if there are no [`Changes`] between them.
impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.changes_from(other).is_empty()
    }
}

impl Eq for Schema {}
