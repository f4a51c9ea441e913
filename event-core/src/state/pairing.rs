//! Finds which items of two lists are the same item, when a patch has changed their type and they may have
//! traded places.
//!
//! A list that is filled from a hash table, such as `map.values()`, comes in another order after each load.
//! Its items cannot be paired by position, and after a patch they cannot be paired by their bytes either. So
//! they are paired by the parts that the patch has left alone.
//!
//! Think of a list as a table, with a row for each item. A *column* has the values that the items hold at
//! one path. A column is *shared* if the other list has that path too, or has the same values at a new path:
//!
//! ```text
//! id  hp              id  life  mana
//!  1  90               2     5     0      `id` is shared, and so is `hp`, under the name `life`.
//!  2   5               1    90     0      `mana` is in one list only, and so tells nothing.
//! ```
//!
//! A *clue* is one value in one column, such as "`id` is 2". All items start in one *class*, and each clue
//! splits off the items that have it. A clue can mislead, as when one variant has lost a field and another
//! has gained one of that name. So the columns that tell the most items apart come first, and a clue is
//! ignored if it would leave a class with more items from one list than from the other. At the end, the
//! items of each class are paired in order.

use core::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use foldhash::fast::FixedState;

use super::columns::{SharedColumn, for_each_cell, hash, shared_columns};
use super::node::Node;

/// What is known of the order of two lists that hold the same items.
#[derive(Clone, Copy, PartialEq)]
pub enum Places {
    /// The items are most likely in the same places, as in a `Vec`, though a migration may have moved them.
    LikelySame,
    /// The order means nothing, as in a hash table.
    Arbitrary,
}

pub type Counterparts<'a> = Box<dyn Iterator<Item = Option<Node<'a>>> + 'a>;

/// For each item of `list` in turn, gives the item of `other` that is most likely the same one, or `None` if
/// there is none left. No item is given twice.
pub fn counterparts<'a>(list: Node<'_>, other: Node<'a>, places: Places) -> Counterparts<'a> {
    // A plain value, such as a number, has no other parts by which to recognize it once it has changed.
    if list.len().max(other.len()) < 2 || list == other || !list.items().any(Node::has_items) {
        return by_position(other);
    }
    let columns = shared_columns([list, other]);
    let prefers_places = places == Places::LikelySame && list.len() == other.len();
    if prefers_places && !columns.iter().any(|column| column.is_reordered) {
        return by_position(other);
    }
    let sightings = sightings([list, other], &columns);
    let clues = ranked_clues(&sightings, list.len() as u32, &columns, prefers_places);
    let mut ours = classes(&clues, list.len() + other.len());
    let theirs = ours.split_off(list.len());
    let keys = theirs.into_iter().zip(other.items().map(Node::offset));
    let mut unpaired = BTreeMap::from_iter(keys.zip(other.items()));
    Box::new(ours.into_iter().map(move |class| {
        let (&first, _) = unpaired.range((class, 0)..=(class, u32::MAX)).next()?;
        unpaired.remove(&first)
    }))
}

pub fn by_position(list: Node<'_>) -> Counterparts<'_> {
    Box::new(list.items().map(Some))
}

/// Says that an item has a clue. Sorting brings the sightings of one clue together, with those in the first
/// list ahead.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sighting {
    /// The index of the clue's column among the shared ones.
    column: u32,
    /// The hash of the clue's value.
    value: u64,
    /// The item's index. The items of the second list are numbered after those of the first.
    item: u32,
}

/// The sightings of one clue, in the first list and in the second.
type Clue<'a> = [&'a [Sighting]; 2];

/// Returns a sighting for each cell in the shared `columns`, sorted.
fn sightings(lists: [Node<'_>; 2], columns: &[SharedColumn]) -> Vec<Sighting> {
    let mut sightings = Vec::new();
    for (side, first) in [(0, 0), (1, lists[0].len() as u32)] {
        let mut by_path = HashMap::<u64, Vec<u32>, FixedState>::default();
        for (column, index) in columns.iter().zip(0..) {
            by_path.entry(column.paths[side]).or_default().push(index);
        }
        for_each_cell(lists[side], &mut |item, path, value| {
            for &column in by_path.get(&path).into_iter().flatten() {
                sightings.push(Sighting { column, value, item: first + item });
            }
        });
    }
    sightings.sort_unstable();
    sightings
}

/// Returns the clues that both lists have equally often, with the most reliable first. `len` is the length of
/// the first list. If `prefers_places` is set, a clue that both have at the same positions is the most reliable.
fn ranked_clues<'a>(
    sightings: &'a [Sighting],
    len: u32,
    columns: &[SharedColumn],
    prefers_places: bool,
) -> Vec<Clue<'a>> {
    let clues = sightings.chunk_by(|a, b| (a.column, a.value) == (b.column, b.value));
    let clues =
        clues.map(|clue| Clue::from(clue.split_at(clue.partition_point(|it| it.item < len))));
    let mut clues = Vec::from_iter(clues.filter(|[ours, theirs]| ours.len() == theirs.len()));

    let mut counts = vec![0_usize; columns.len()];
    for [ours, _] in &clues {
        counts[ours[0].column as usize] += 1;
    }
    clues.sort_by_cached_key(|&[ours, theirs]| {
        let index = ours[0].column as usize;
        let (column, clues_in_column) = (&columns[index], counts[index]);
        let is_in_place = ours.iter().zip(theirs).all(|(a, b)| a.item + len == b.item);
        // A removed field with one value may only happen to equal the default of a new field.
        let may_be_chance = clues_in_column == 1 && column.paths[0] != column.paths[1];
        let is_preferred = prefers_places && is_in_place && !may_be_chance;
        // A guess at where a field has moved comes last. Otherwise a column is more reliable the more items
        // it tells apart, as ids do, and then the more values it has.
        Reverse((!column.is_ambiguous, is_preferred, clues_in_column, column.values, is_in_place))
    });
    clues
}

/// Applies the clues in turn, and returns the class of each of the `items` of both lists. A class is a hash of
/// the clues that its items have.
fn classes(clues: &[Clue<'_>], items: usize) -> Vec<u64> {
    let mut classes = vec![0; items];
    for (clue, number) in clues.iter().zip(0..) {
        let moves = clue.map(|sightings| {
            // An item has a clue several times if a map inside it repeats a value.
            Vec::from_iter(sightings.chunk_by(|a, b| a.item == b.item).map(|repeats| {
                let item = repeats[0].item as usize;
                (item, hash(classes[item], hash(number, repeats.len() as u64)))
            }))
        });
        // The sums are equal if each new class gets as many items from one list as from the other.
        let sum = |moves: &[(usize, u64)]| moves.iter().fold(0, |sum, it| it.1.wrapping_add(sum));
        if sum(&moves[0]) == sum(&moves[1]) {
            moves.into_iter().flatten().for_each(|(item, class)| classes[item] = class);
        }
    }
    classes
}
