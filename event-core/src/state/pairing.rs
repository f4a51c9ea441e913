//! Finds which items of two lists are the same item, when a patch has changed their type and they may have
//! traded places.
//!
//! A list that is filled from a hash table, such as `map.values()`, comes in another order after each load.
//! Its items cannot be paired by position, and after a patch they cannot be paired by their bytes either. So
//! they are paired by the parts that the patch has left alone.
//!
//! Think of a list as a table, with a row for each item. A *column* has the values that the items hold at
//! one path. It was *kept* if the other list has a column with the same values, in any order:
//!
//! ```text
//! id  hp              id  life  mana
//!  1  90               2     5     0      `id` was kept, and so was `hp`, under the name `life`.
//!  2   5               1    90     0      `mana` is in one list only, and so tells nothing.
//! ```
//!
//! A *clue* is one value in one column, such as "`id` is 2". All items start in one *class*, and each clue
//! splits off the items that have it. A clue can mislead, as when one variant has lost a field and another
//! has gained one of that name. So the most reliable clues come first, and a clue is ignored if it would
//! leave a class with more items from one list than from the other. At the end, the items of each class are
//! paired in order.

use core::cmp::Reverse;
use std::collections::BTreeMap;

use super::columns::{Cell, Columns, for_each_cell, hash};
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
    if other.len() < 2 || list == other || !list.items().any(Node::has_items) {
        return by_position(other);
    }
    let columns = Columns::of([list, other]);
    let prefers_places = places == Places::LikelySame && !columns.prove_reordering(list.len());
    if prefers_places && list.len() == other.len() && columns.are_in_order() {
        return by_position(other);
    }
    let [ours, theirs] = classes([list, other], &columns, prefers_places);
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

/// Says that an item has a clue.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sighting {
    /// A hash of the column and the value.
    clue: u64,
    /// The list that the item is in, 0 or 1.
    side: u8,
    item: u32,
    /// How reliable the clue's column is. See `Columns::shared`.
    weight: u32,
}

/// Returns the class of each item of the two lists. If `prefers_places` is set, the most reliable clues are
/// those that both lists have at the same positions.
fn classes(lists: [Node<'_>; 2], columns: &Columns, prefers_places: bool) -> [Vec<u64>; 2] {
    let mut sightings = Vec::new();
    for (list, side) in lists.into_iter().zip(0..) {
        for_each_cell(list, &mut |item, Cell { path, value, .. }| {
            if let Some((column, weight)) = columns.shared(side.into(), path) {
                sightings.push(Sighting { clue: hash(column, value), side, item, weight });
            }
        });
    }
    sightings.sort_unstable();
    let mut clues = Vec::from_iter(sightings.chunk_by(|left, right| left.clue == right.clue));
    clues.sort_by_cached_key(|clue| {
        let (ours, theirs) = clue.split_at(clue.partition_point(|it| it.side == 0));
        let is_in_place = ours.iter().map(|it| it.item).eq(theirs.iter().map(|it| it.item));
        // Of two clues in equally reliable columns, the rarer one is less likely to be shared by chance.
        (Reverse(prefers_places && is_in_place), Reverse(clue[0].weight), clue.len())
    });

    let mut classes = lists.map(|list| vec![0; list.len()]);
    for clue in clues {
        // An item has a clue several times if a list inside it repeats a value.
        let items = clue.chunk_by(|left, right| (left.side, left.item) == (right.side, right.item));
        let moves = Vec::from_iter(items.map(|repeats| {
            let (side, item) = (usize::from(repeats[0].side), repeats[0].item as usize);
            (side, item, hash(classes[side][item], hash(clue[0].clue, repeats.len() as u64)))
        }));
        let mut sums = [0_u64; 2];
        moves.iter().for_each(|&(side, _, class)| sums[side] = sums[side].wrapping_add(class));
        if sums[0] == sums[1] {
            moves.into_iter().for_each(|(side, item, class)| classes[side][item] = class);
        }
    }
    classes
}
