//! What events are counted by. A *kind* is a type, or a variant of a type that is an enum.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use event_core::RecordingError;
use event_core::inspect::{Block, Reader, Value};

/// Enums get kinds until there are this many variants, since a small schema can describe billions.
const MAX_VARIANTS: usize = 4096;
/// An enum with a longer name, or one in its variants, gets none.
const MAX_NAME_BYTES: usize = 256;

pub struct EventKind {
    /// `Msg` or `Msg::Moved`, as the file has it.
    pub name: String,
    /// The type, which for a type is itself.
    pub parent: usize,
    /// The kinds of a type's variants, which follow it.
    pub variants: Range<usize>,
}

/// The kinds of one type of one file.
#[derive(Clone)]
pub struct TypeKinds {
    pub own: usize,
    /// By a variant's place in this file.
    pub variants: Vec<usize>,
}

/// The kinds of all the files, paired by name, and where each file's types are among them.
pub fn of<Rd>(readers: &[&Reader<Rd>]) -> (Vec<EventKind>, Vec<Vec<TypeKinds>>) {
    let mut types = BTreeMap::<_, Vec<_>>::new();
    for (file, reader) in readers.iter().enumerate() {
        for (index, name) in reader.event_names().enumerate() {
            types.entry(name).or_default().push((file, index));
        }
    }
    let (mut kinds, mut places) = (Vec::new(), vec![Vec::new(); readers.len()]);
    let mut room = vec![MAX_VARIANTS; readers.len()];
    for (name, owners) in types {
        let (own, mut by_name) = (kinds.len(), HashMap::new());
        kinds.push(EventKind { name: name.to_owned(), parent: own, variants: 0..0 });
        for (file, index) in owners {
            let variants = variants_within(&mut room[file], readers[file], index, name);
            let variants = variants.into_iter().map(|variant| {
                *by_name.entry(variant).or_insert_with(|| {
                    let name = format!("{name}::{variant}");
                    kinds.push(EventKind { name, parent: own, variants: 0..0 });
                    kinds.len() - 1
                })
            });
            places[file].push(TypeKinds { own, variants: variants.collect() });
        }
        kinds[own].variants = own + 1..kinds.len();
    }
    (kinds, places)
}

fn variants_within<'a, Rd>(
    room: &mut usize,
    reader: &'a Reader<Rd>,
    index: usize,
    name: &str,
) -> Vec<&'a str> {
    let Some(left) = room.checked_sub(reader.variant_names(index).len()) else { return Vec::new() };
    *room = left;
    let variants = Vec::from_iter(reader.variant_names(index));
    let is_short = |name: &&str| name.len() <= MAX_NAME_BYTES;
    if is_short(&name) && variants.iter().all(is_short) { variants } else { Vec::new() }
}

/// Some events of one kind.
#[derive(Clone, Copy)]
pub struct Count {
    pub kind: usize,
    pub events: usize,
    pub bytes: usize,
}

impl TypeKinds {
    /// The kind of its variant, or else of its type.
    pub fn of(&self, event: &Value<'_>) -> usize {
        event.variant().and_then(|variant| self.variants.get(variant).copied()).unwrap_or(self.own)
    }

    /// Adds the type's count, and those of its variants up to an event that cannot be read. A kind
    /// may be added several times.
    #[inline]
    pub fn count(&self, block: &Block<'_>, counts: &mut Vec<Count>) -> Result<(), RecordingError> {
        counts.push(Count { kind: self.own, events: block.count(), bytes: block.bytes() });
        if self.variants.is_empty() { Ok(()) } else { self.count_variants(block, counts) }
    }

    fn count_variants(
        &self,
        block: &Block<'_>,
        counts: &mut Vec<Count>,
    ) -> Result<(), RecordingError> {
        // Either way takes no more than the fewer of the events and the variants.
        if block.count() <= self.variants.len() {
            return block.events().try_for_each(|event| {
                event.map(|it| {
                    counts.push(Count { kind: self.of(&it), events: 1, bytes: it.bytes() });
                })
            });
        }
        let start = counts.len();
        counts.extend(self.variants.iter().map(|&kind| Count { kind, events: 0, bytes: 0 }));
        block.events().try_for_each(|event| {
            let event = event?;
            let count = &mut counts[start + event.variant().unwrap_or(0)];
            (count.events, count.bytes) = (count.events + 1, count.bytes + event.bytes());
            Ok(())
        })
    }
}
