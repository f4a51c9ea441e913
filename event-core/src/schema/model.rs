use super::shape::{EventSchema, Types};

/// The format of the schema files that this build writes, and the newest that it reads.
pub const FORMAT: u64 = 1;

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
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.events.binary_search_by(|event| event.name.as_str().cmp(name)).ok()
    }

    /// The current versions of the events to `keep`, with only the types that they use.
    pub(crate) fn only(&self, keep: &dyn Fn(&str) -> bool) -> Self {
        let kept = self.events.iter().filter(|event| keep(&event.name));
        let mut events = Vec::from_iter(kept.cloned());
        events.iter_mut().for_each(|event| event.migrates_from.clear());
        let used = self.types.used_by(events.iter().map(|event| &event.shape).collect());
        Self { types: Types::link(used, &mut events), events }
    }
}
