use super::shape::{EventSchema, Shape, Types};

/// The newest format version of schema files. Format 2 adds aliases to format 1, and a schema with no
/// aliases is still written as format 1.
pub const FORMAT: u64 = 2;

/// The name, version and shape of every event of a registry, except the transient ones. A shape is the
/// structure of a type as serde sees it: its fields, variants and scalars.
///
/// Shapes are discovered from `Deserialize`, so they describe the actual bytes, and the types of fields
/// need no further derive. Modules, Rust type names and the order of the registry do not matter.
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
    /// The events, sorted by name. A packet identifies a type of event by its index in this list.
    pub(crate) events: Vec<EventSchema>,
    pub(crate) types: Types,
}

impl Schema {
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.events.binary_search_by(|event| event.name.as_str().cmp(name)).ok()
    }

    pub(crate) fn event(&self, name: &str) -> Option<&EventSchema> {
        self.position(name).map(|index| &self.events[index])
    }

    pub(crate) fn marks_inputs(&self) -> bool {
        self.events.iter().any(|event| event.input)
    }

    /// Returns a schema with only what is needed to decode the events whose names `keep` accepts. Old
    /// versions and aliases are left out: they say what else a build can read, and not what it writes.
    pub(crate) fn as_written(&self, keep: &dyn Fn(&str) -> bool) -> Self {
        let kept = self.events.iter().filter(|event| keep(&event.name));
        let mut events = Vec::from_iter(kept.cloned());
        events.iter_mut().for_each(|event| event.migrates_from.clear());
        let mut used = self.types.used_by(events.iter().map(|event| &event.shape).collect());
        let shapes = events.iter_mut().map(|event| &mut event.shape);
        for shape in shapes.chain(used.iter_mut().map(|entry| &mut entry.shape)) {
            shape.change_all(&|shape| {
                if let Shape::Struct(members) | Shape::Enum(members) = shape {
                    members.iter_mut().for_each(|member| member.aliases.clear());
                }
            });
        }
        Self { types: Types::link(used, &mut events), events }
    }
}
