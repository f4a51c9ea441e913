use super::shape::{EventSchema, Shape, Types};

/// The newest format of schema files. It adds aliases to format 1, and is written only for them.
pub const FORMAT: u64 = 2;

/// The name, version and wire shape of every event of a registry, transient ones aside.
///
/// Shapes are discovered from `Deserialize`, so they are true to the bytes, and the types of fields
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
    /// Sorted by name. A packet names a type by its place here.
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

    /// What describes the bytes of the events to `keep`. Old versions and aliases are left out, since
    /// they say only what else a build can read.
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
