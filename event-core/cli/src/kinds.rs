//! Counts events by *kind*. Each event type is a kind, and so is each variant of a type that is an
//! enum. An event of an enum counts towards both its type and its variant. Other modules refer to a
//! kind by its index in the list that [`of`] returns.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use event_core::RecordingError;
use event_core::inspect::{Block, Reader, Value};

/// The most enum variants of one file that are counted separately. An enum whose variants would exceed
/// this total is counted only as a whole, since a small schema can describe billions of variants.
const MAX_VARIANTS: usize = 4096;
/// If the name of an enum or of any of its variants is longer than this, the enum is counted only as a
/// whole, and not by variant.
const MAX_NAME_BYTES: usize = 256;

/// An event type, or one variant of an event type that is an enum.
pub struct EventKind {
    /// The name, such as `Msg` or `Msg::Moved`. It comes straight from the file, so escape it before
    /// printing.
    pub name: String,
    /// An index into the list of all `EventKind`s: for a variant that of its enum, and for a type its own.
    pub parent: usize,
    /// The indices of this type's variants in the list of all `EventKind`s, where they come right after the
    /// type. The range is empty if there are none.
    pub variants: Range<usize>,
}

/// Maps one event type of one file, and its variants, to their indices in the list of [`EventKind`]s
/// that all the files share.
#[derive(Clone)]
pub struct TypeKinds {
    /// The index of the event type itself in the list of all `EventKind`s.
    pub own: usize,
    /// The index of each variant in the list of all `EventKind`s, in the order in which this file's schema
    /// lists the variants.
    pub variants: Vec<usize>,
}

/// Builds one list of kinds (event types and their variants) for all the files. Types or variants with
/// the same name in different files share a kind. Also returns, for each file and each type in its
/// schema, where that type and its variants are in the list.
pub fn of<Rd>(readers: &[&Reader<Rd>]) -> (Vec<EventKind>, Vec<Vec<TypeKinds>>) {
    let mut types = BTreeMap::<_, Vec<_>>::new();
    for (file, reader) in readers.iter().enumerate() {
        for (index, name) in reader.event_names().enumerate() {
            types.entry(name).or_default().push((file, index));
        }
    }
    let (mut kinds, mut type_kinds) = (Vec::new(), vec![Vec::new(); readers.len()]);
    let mut room = vec![MAX_VARIANTS; readers.len()];
    for (name, owners) in types {
        let own = kinds.len();
        let mut by_name = HashMap::new();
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
            type_kinds[file].push(TypeKinds { own, variants: variants.collect() });
        }
        kinds[own].variants = own + 1..kinds.len();
    }
    (kinds, type_kinds)
}

/// Returns the variant names of the event type at `index`, and subtracts their number from `room`, which is
/// how many more variants of this file may be counted separately. Returns no names if they do not fit in
/// `room`, or if the name of the type or of a variant is too long.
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

/// A number of events of one type or variant, and their encoded size.
#[derive(Clone, Copy)]
pub struct Count {
    pub kind: usize,
    pub events: usize,
    pub bytes: usize,
}

impl TypeKinds {
    /// Returns the index of the `EventKind` for the event's variant. If this type has no variants, or they
    /// are not counted separately, returns the index for the type.
    pub fn of(&self, event: &Value<'_>) -> usize {
        event.variant().and_then(|variant| self.variants.get(variant).copied()).unwrap_or(self.own)
    }

    /// Counts the events in `block`, which are all of this type. Appends to `counts` the total for the
    /// type, and then counts for its variants. One variant may get several counts, which the caller must
    /// add up. An event that cannot be decoded gives an error, and the variants are then counted only up to
    /// that event.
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
        // Keep `counts` short. If the block has no more events than the enum has variants, append a count
        // of 1 for each event. Otherwise append one total for each variant.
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
