//! Reads two stored lists as tables, and finds the columns that they share. `pairing` explains what a column
//! is, and uses these to tell which items are the same.

use std::collections::HashMap;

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
/// This many elements at the start of a list have columns of their own, since the list may be a tuple. The
/// later ones share theirs, so that long lists do not make many columns.
const OWN_COLUMNS: u64 = 4;
/// The value in a column that says only that an item has something at a path. Such a column is kept even if
/// the type at that path has changed.
const PRESENT: u64 = 1;

/// The columns of two lists.
pub struct Columns {
    /// The columns of each list, by the hashes of their paths.
    sides: [HashMap<u64, Column, FixedState>; 2],
    /// For each `Column::sum`, how many more columns with that sum the first list has than the second.
    surplus: HashMap<u64, isize, FixedState>,
}

#[derive(Clone, Copy, Default)]
struct Column {
    /// The sum of the hashes of the values, which does not depend on their order.
    sum: u64,
    /// A sum like `sum`, in which each value is hashed with the index of its item.
    ordered_sum: u64,
    /// How many values the column has, other than `PRESENT`. The more it has, the less likely it is to equal
    /// another column by chance.
    weight: u32,
    has_text: bool,
}

/// One value in one column.
#[derive(Clone, Copy)]
pub struct Cell {
    /// A hash of the value's path in its item. A path has no keys, so all entries of a map share their columns.
    pub path: u64,
    /// A hash of the value, or `PRESENT`.
    pub value: u64,
    is_text: bool,
}

impl Columns {
    pub fn of(lists: [Node<'_>; 2]) -> Self {
        let sides = lists.map(|list| {
            let mut columns = HashMap::<u64, Column, FixedState>::default();
            for_each_cell(list, &mut |item, Cell { path, value, is_text }| {
                let column = columns.entry(path).or_default();
                column.sum = column.sum.wrapping_add(value);
                column.ordered_sum = column.ordered_sum.wrapping_add(hash(item.into(), value));
                column.weight += u32::from(value != PRESENT);
                column.has_text |= is_text;
            });
            columns
        });
        let mut surplus = HashMap::default();
        for (columns, step) in sides.iter().zip([1, -1]) {
            columns.values().for_each(|column| *surplus.entry(column.sum).or_default() += step);
        }
        Self { sides, surplus }
    }

    /// If the other list has the column that the list `side` has at `path`, returns a name that the column
    /// has in both lists, and how reliable it is. That is its `Column::weight`, or 0 if a migration may have
    /// changed its numbers.
    pub fn shared(&self, side: usize, path: u64) -> Option<(u64, u32)> {
        let column = self.sides[side][&path];
        match self.sides[1 - side].get(&path) {
            Some(other) if other.sum == column.sum => Some((path, column.weight)),
            _ if self.may_have_moved(column) => Some((column.sum, column.weight)),
            // A migration may turn one item's number into another's. But if a patch renames one variant, the
            // names of the others still tell their items apart.
            other => other.map(|it| {
                (
                    path,
                    if it.has_text && column.has_text { it.weight.min(column.weight) } else { 0 },
                )
            }),
        }
    }

    /// Returns whether the other list has the values of `column` at some path. A column that has moved is
    /// known by its values alone, so it needs values, and both lists must have equally many columns with them.
    fn may_have_moved(&self, column: Column) -> bool {
        column.weight > 0 && self.surplus[&column.sum] == 0
    }

    /// Returns whether a column that all `len` items have, such as an id, was kept under its own name but in
    /// another order. That hardly ever happens unless the items have traded places.
    pub fn prove_reordering(&self, len: usize) -> bool {
        self.sides[0].iter().any(|(path, column)| {
            let other = self.sides[1].get(path).filter(|other| other.sum == column.sum);
            column.weight as usize >= len
                && other.is_some_and(|other| other.ordered_sum != column.ordered_sum)
        })
    }

    /// Returns whether each column that was kept has its values in the same items of both lists.
    pub fn are_in_order(&self) -> bool {
        let [ours, theirs] = [0, 1].map(|side| {
            let kept = self.sides[side].iter().filter(|(path, column)| {
                let other = self.sides[1 - side].get(path);
                other.is_some_and(|it| it.sum == column.sum) || self.may_have_moved(**column)
            });
            kept.fold(0_u64, |sum, (_, it)| sum.wrapping_add(hash(it.sum, it.ordered_sum)))
        });
        ours == theirs
    }
}

/// Hashes two numbers so well that sums of such hashes can be compared.
pub fn hash(first: u64, second: u64) -> u64 {
    xxh64(&first.to_le_bytes(), second)
}

/// Calls `visit` for each cell of `list`, with the index of its item.
pub fn for_each_cell(list: Node<'_>, visit: &mut dyn FnMut(u32, Cell)) {
    for (item, index) in list.items().zip(0..) {
        walk(item, 0, LEVELS, &mut |cell| visit(index, cell));
    }
}

fn walk(value: Node<'_>, path: u64, levels: usize, visit: &mut impl FnMut(Cell)) {
    let (bytes, has_items) = (value.bytes(), value.has_items());
    let hashed = if has_items { &bytes[..bytes.len().min(HASHED_BYTES)] } else { bytes };
    let (content, is_text) = (xxh64(hashed, bytes.len() as u64), value.as_str().is_some());
    visit(Cell { path, value: PRESENT, is_text: false });
    visit(Cell { path: mix(path, PRESENT), value: content, is_text });
    let Some(levels) = levels.checked_sub(1).filter(|_| has_items) else { return };
    let mut enter = |item, step| walk(item, hash(path, step), levels, visit);
    match value.kind() {
        Kind::List | Kind::Some => {
            value.items().zip(0..).for_each(|(item, index)| enter(item, index.min(OWN_COLUMNS)));
        }
        kind => value.entries().for_each(|(key, item)| {
            if let Some(name) = key.as_str().filter(|_| kind != Kind::Map || key.is_field_name()) {
                enter(item, name_hash(name));
            } else {
                enter(key, name_hash("[key]"));
                enter(item, name_hash("[value]"));
            }
        }),
    }
}
