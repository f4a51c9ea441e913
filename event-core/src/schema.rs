//! A description of the bytes of every event.

mod changes;
mod compare;
mod error;
mod fingerprint;
mod json;
pub mod shape;
pub mod trace;

pub use changes::{Change, Changes};
pub use error::SchemaError;
#[cfg(feature = "record")]
pub use {changes::Kind as ChangeKind, json::MAX_SCHEMA_BYTES};

use shape::{EventSchema, Types};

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
}

/// Two schemas are equal if there are no [`Changes`] between them.
impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.changes_from(other).is_empty()
    }
}

impl Eq for Schema {}
