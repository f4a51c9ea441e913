//! Reads two stored lists as tables, and finds the columns that they share. `pairing` explains what a column
//! is, and uses these to tell which items are the same.

use std::collections::HashMap;

use foldhash::fast::FixedState;
use xxhash_rust::xxh64::xxh64;

use super::node::Node;
use super::token::Kind;
use crate::encoding::layout::name_hash;

/// How many levels of an item are looked at. Without a limit, a value deep in a tree would be visited again
/// for each list above it.
const LEVELS: usize = 6;
/// How many elements or entries are looked at in a list or a map inside an item. The first few are enough to
/// recognize the item, and all the tiles of a level would take far more memory than the level itself.
const ELEMENTS: usize = 8;
/// How many columns with the same values are tried as the old or the new place of a field. Each old one is
/// tried with each new one, so this is small.
const CANDIDATES: usize = 3;
/// The value in a column that says only that an item has something at a path. Such a column helps even if
/// the type at that path has changed.
const PRESENT: u64 = 1;

/// The columns of one list, by the hashes of their paths.
type Columns = HashMap<u64, Column, FixedState>;

#[derive(Clone, Copy, Default)]
struct Column {
    /// The sum of the hashes of the values, which does not depend on their order.
    sum: u64,
    /// A sum like `sum`, in which each value is hashed with the index of its item.
    ordered_sum: u64,
    /// How many values the column has, other than `PRESENT`.
    values: usize,
}

/// A column that both lists have.
pub struct SharedColumn {
    /// The hash of its path in each list.
    pub paths: [u64; 2],
    /// Whether the two paths are only one of several guesses at where a field has moved.
    pub is_ambiguous: bool,
    /// How many values it has in the list that has fewer. This is 0 if it says only which items have its path.
    pub values: usize,
    /// Whether it has the same values in both lists, but in different items.
    pub is_reordered: bool,
}

/// Returns the columns that can tell the items of the two lists apart.
pub fn shared_columns(lists: [Node<'_>; 2]) -> Vec<SharedColumn> {
    let [ours, theirs] = lists.map(columns_of);
    let (left, arrived) = (lone_columns(&ours, &theirs), lone_columns(&theirs, &ours));
    let moved = left.iter().flat_map(|(sum, from)| {
        let to = arrived.get(sum).map_or(&[][..], Vec::as_slice);
        let is_ambiguous = from.len() * to.len() > 1;
        to.iter().flat_map(move |&to| from.iter().map(move |&from| ([from, to], is_ambiguous)))
    });
    let stayed =
        ours.keys().filter(|path| theirs.contains_key(path)).map(|&path| ([path; 2], false));
    let shared = stayed.chain(moved).filter_map(|(paths, is_ambiguous)| {
        let (ours, theirs) = (ours[&paths[0]], theirs[&paths[1]]);
        // A column that says only that every item has some field tells none of them apart.
        let is_in_every_item =
            ours.sum == lists[0].len() as u64 && theirs.sum == lists[1].len() as u64;
        (!is_in_every_item).then(|| SharedColumn {
            paths,
            is_ambiguous,
            values: ours.values.min(theirs.values),
            is_reordered: ours.sum == theirs.sum && ours.ordered_sum != theirs.ordered_sum,
        })
    });
    shared.collect()
}

/// Returns the paths of the columns of values that only `ours` has, by their sums. A column that a patch has
/// renamed or moved is known by its values alone, so it may be any of those with the right sum.
fn lone_columns(ours: &Columns, theirs: &Columns) -> HashMap<u64, Vec<u64>, FixedState> {
    let mut paths = HashMap::<_, Vec<_>, _>::default();
    for (&path, column) in ours.iter().filter(|(path, _)| !theirs.contains_key(path)) {
        let candidates = paths.entry(column.sum).or_default();
        if column.values > 0 && candidates.len() < CANDIDATES {
            candidates.push(path);
        }
    }
    paths
}

fn columns_of(list: Node<'_>) -> Columns {
    let mut columns = Columns::default();
    for_each_cell(list, &mut |item, path, value| {
        let column = columns.entry(path).or_default();
        column.sum = column.sum.wrapping_add(value);
        column.ordered_sum = column.ordered_sum.wrapping_add(hash(item.into(), value));
        column.values += usize::from(value != PRESENT);
    });
    columns
}

/// Hashes two numbers so well that sums of such hashes can be compared.
pub fn hash(first: u64, second: u64) -> u64 {
    xxh64(&first.to_le_bytes(), second)
}

/// Calls `visit` for each value in the items of `list`, with the index of its item, a hash of its path, and
/// a hash of its content. A path has no keys, so all the entries of a map share their columns.
pub fn for_each_cell(list: Node<'_>, visit: &mut dyn FnMut(u32, u64, u64)) {
    for (item, index) in list.items().zip(0..) {
        walk(item, 0, LEVELS, &mut |path, value| visit(index, path, value));
    }
}

fn walk(value: Node<'_>, path: u64, levels: usize, visit: &mut impl FnMut(u64, u64)) {
    visit(path, PRESENT);
    if !value.has_items() {
        // The path is inverted, so that the value does not share a column with `PRESENT`.
        return visit(!path, xxh64(value.bytes(), 0));
    }
    let Some(levels) = levels.checked_sub(1) else {
        return visit(!path, hash(value.bytes().len() as u64, 0));
    };
    let mut enter = |item, step| walk(item, hash(path, step), levels, visit);
    let kind = value.kind();
    if let Kind::List | Kind::Some = kind {
        return value.items().take(ELEMENTS).zip(0..).for_each(|(item, index)| enter(item, index));
    }
    for (index, (key, item)) in value.entries().enumerate() {
        if let Some(name) = key.as_str().filter(|_| kind != Kind::Map || key.is_field_name()) {
            enter(item, name_hash(name));
        } else if index < ELEMENTS {
            enter(key, name_hash("[key]"));
            enter(item, name_hash("[value]"));
        }
    }
}
