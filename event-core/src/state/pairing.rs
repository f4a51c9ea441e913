//! Finds which items of two lists are the same item, when a patch has changed their type and they may have
//! traded places.
//!
//! A list that is filled from a hash table, such as `map.values()`, comes in another order after each load.
//! Its items cannot be paired by position, and after a patch they cannot be paired by their bytes either. So
//! they are paired by the parts that the patch has left alone.
//!
//! Think of a list as a table, with a row for each item. A *column* has the values that the items hold at
//! one path. If both lists have the same values in a column, in any order, that column was left alone:
//!
//! ```text
//! id  hp              id  life  mana
//!  1  90               2     5     0      `id` is kept. `hp` has moved to `life`, which has the same values.
//!  2   5               1    90     0      `mana` is in one list only, and so tells nothing.
//! ```
//!
//! An item's *fingerprint* is a hash of its values in such columns.

use std::collections::{BTreeMap, HashMap};
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use xxhash_rust::xxh64::xxh64;

use super::node::Node;
use super::token::Kind;
use crate::encoding::layout::{mix, name_hash};

/// How many levels of an item are looked at. Without a limit, a value deep in a tree would be visited again
/// for each list above it.
const LEVELS: usize = 6;
/// How many bytes are hashed of a value that has other values inside it. It is limited for the same reason.
const HASHED_BYTES: usize = 64;

pub type Counterparts<'a> = Box<dyn Iterator<Item = Option<Node<'a>>> + 'a>;

/// For each item of `list` in turn, gives the item of `other` that is most likely the same one, or `None` if
/// there is none left. No item is given twice. Items that nothing tells apart are paired in order.
pub fn counterparts<'a>(list: Node<'_>, other: Node<'a>) -> Counterparts<'a> {
    // A plain value, such as a number, has no other parts by which to recognize it once it has changed.
    if other.len() < 2 || list == other || !list.items().any(Node::has_items) {
        return Box::new(other.items().map(Some));
    }
    let [ours, theirs] = [columns_of(list), columns_of(other)];
    let wanted = fingerprints(list, &roles(&ours, &theirs));
    let mut unpaired =
        Vec::from_iter(fingerprints(other, &roles(&theirs, &ours)).into_iter().zip(other.items()));
    let mut paired = vec![None; wanted.len()];
    // Two unrelated columns can have the same values by chance, which spoils `moved`. So an item that finds
    // no match tries again without that part, and at last takes any item that is left.
    let rounds: [fn(Fingerprint) -> Fingerprint; 3] =
        [|it| it, |it| Fingerprint { moved: 0, ..it }, |_| Fingerprint::default()];
    for blur in rounds {
        let mut free = BTreeMap::from_iter(
            unpaired.into_iter().map(|(print, item)| ((blur(print), item.offset()), item)),
        );
        for (&print, slot) in wanted.iter().zip(&mut paired).filter(|(_, slot)| slot.is_none()) {
            let first = free.range((blur(print), 0)..=(blur(print), u32::MAX)).next();
            *slot = first.map(|(&key, _)| key).and_then(|key| free.remove(&key));
        }
        unpaired = free.into_iter().map(|((print, _), item)| (print, item)).collect();
    }
    Box::new(paired.into_iter())
}

/// The sums of the hashes of an item's values, in the columns that were kept and in those that have moved.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Fingerprint {
    kept: u64,
    moved: u64,
}

/// What has become of a column that both lists have.
#[derive(Clone, Copy)]
enum Role {
    /// The other list has the same values at the same path.
    Kept,
    /// The other list has the same values at another path. Their sum is the only name that both lists have
    /// for this column.
    Moved { sum: u64 },
}

/// A table with an entry for each column of a list, by the hash of the column's path.
type ByPath<T> = HashMap<u64, T, FixedState>;

/// Returns the sum of the hashes of the values in each column, which does not depend on their order.
fn columns_of(list: Node<'_>) -> ByPath<u64> {
    let mut sums = ByPath::<u64>::default();
    for item in list.items() {
        for_each_cell(item, 0, LEVELS, &mut |path, value| {
            let sum = sums.entry(path).or_default();
            *sum = sum.wrapping_add(value);
        });
    }
    sums
}

/// Returns the role of each of our columns whose values the other list has too.
fn roles(ours: &ByPath<u64>, theirs: &ByPath<u64>) -> ByPath<Role> {
    // Columns count as moved only if both lists have equally many with those values. Otherwise one list's
    // fingerprints would have more parts than the other's.
    let mut surplus = HashMap::<u64, isize, FixedState>::default();
    for (columns, step) in [(ours, 1), (theirs, -1)] {
        columns.values().for_each(|&sum| *surplus.entry(sum).or_default() += step);
    }
    let role = |(&path, &sum): (&u64, &u64)| {
        if theirs.get(&path) == Some(&sum) {
            return Some((path, Role::Kept));
        }
        (surplus[&sum] == 0).then_some((path, Role::Moved { sum }))
    };
    ours.iter().filter_map(role).collect()
}

fn fingerprints(list: Node<'_>, roles: &ByPath<Role>) -> Vec<Fingerprint> {
    let of_item = |item| {
        let mut print = Fingerprint::default();
        for_each_cell(item, 0, LEVELS, &mut |path, value| {
            let (part, column) = match roles.get(&path) {
                Some(Role::Kept) => (&mut print.kept, path),
                Some(&Role::Moved { sum }) => (&mut print.moved, sum),
                None => return,
            };
            *part = part.wrapping_add(FixedState::default().hash_one((column, value)));
        });
        print
    };
    list.items().map(of_item).collect()
}

/// Calls `visit` with the hashes of the path and of the content of `value`, and of each value inside it. A
/// path has the names of fields and variants, but no index or key, so the order of inner lists plays no part.
fn for_each_cell(value: Node<'_>, path: u64, levels: usize, visit: &mut impl FnMut(u64, u64)) {
    let (bytes, has_items) = (value.bytes(), value.has_items());
    let hashed = if has_items { &bytes[..bytes.len().min(HASHED_BYTES)] } else { bytes };
    // This column says only that the item has such a value. It is kept even if the value's type has changed.
    visit(path, 1);
    // In a pair such as `(id, unit)`, the id gets a column of its own, which a change of the unit leaves alone.
    visit(mix(path, 1 + u64::from(has_items)), xxh64(hashed, bytes.len() as u64));
    let Some(levels) = levels.checked_sub(1).filter(|_| has_items) else { return };
    let mut enter = |item, step| for_each_cell(item, mix(path, name_hash(step)), levels, visit);
    match value.kind() {
        Kind::List | Kind::Some => value.items().for_each(|item| enter(item, "[element]")),
        kind => value.entries().for_each(|(key, item)| {
            match key.as_str().filter(|_| kind != Kind::Map || key.is_field_name()) {
                Some(name) => enter(item, name),
                None => {
                    enter(key, "[key]");
                    enter(item, "[value]");
                }
            }
        }),
    }
}
