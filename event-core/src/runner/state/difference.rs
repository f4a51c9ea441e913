//! Finds the first place where two states part. Maps go by their keys, in any order.

use alloc::collections::BTreeMap;

use super::node::{Kind, Node};
use crate::encoding::error::Step;
use crate::record::Mismatch;
use crate::record::value::cursor::Scalar;
use crate::record::value::finding::{Difference, between_strings, shortened};

/// A recorded state that this build read and wrote anew has its migrations applied, and its removed
/// fields gone. It also has defaults for the new ones, which `original` shows not to be recorded.
pub fn first_difference(
    frame: u64,
    sides: [Node<'_>; 2],
    original: Option<Node<'_>>,
) -> Option<Mismatch> {
    let mut search = Search { is_reordered: false };
    let Difference { path, sides: [recorded, actual] } = search.between(sides, original)?;
    let (path, is_reordered) = (path.trim_start_matches('.').to_owned(), search.is_reordered);
    Some(Mismatch { frame, event: String::new(), path, recorded, actual, is_reordered })
}

struct Search {
    is_reordered: bool,
}

impl Search {
    fn between(&mut self, sides: [Node<'_>; 2], original: Option<Node<'_>>) -> Option<Difference> {
        if sides[0] == sides[1] {
            return None;
        }
        let kinds = sides.map(Node::kind);
        let original = original.filter(|original| original.kind() == kinds[0]);
        match kinds {
            [Kind::Scalar(left), Kind::Scalar(right)] if left == right => None,
            [Kind::Scalar(Scalar::String(left)), Kind::Scalar(Scalar::String(right))] => {
                Some(between_strings([left, right]))
            }
            [Kind::Bytes(left), Kind::Bytes(right)] => between_bytes([left, right]),
            [Kind::List, Kind::List] => self.between_lists(sides, original),
            [Kind::Struct, Kind::Struct] | [Kind::Map, Kind::Map] => {
                self.between_entries(sides, original)
            }
            [Kind::Variant, Kind::Variant] if name(sides[0]) == name(sides[1]) => {
                let original = original.filter(|&original| name(original) == name(sides[0]));
                self.between_entries(sides, original)
            }
            _ => Some(of_values(sides.map(Some))),
        }
    }

    fn between_lists(
        &mut self,
        sides: [Node<'_>; 2],
        original: Option<Node<'_>>,
    ) -> Option<Difference> {
        let mut originals = original.into_iter().flat_map(Node::items);
        let mut pairs = sides[0].items().zip(sides[1].items()).enumerate();
        let found = pairs.find_map(|(index, pair)| {
            Some(self.between(pair.into(), originals.next())?.within(Step::Index(index)))
        });
        if found.is_none() {
            return of_lengths(sides.map(|list| list.items().count()));
        }
        let [mut left, mut right] = sides.map(|list| Vec::from_iter(list.items()));
        left.sort_unstable();
        right.sort_unstable();
        self.is_reordered |= left == right;
        found
    }

    fn between_entries(
        &mut self,
        sides: [Node<'_>; 2],
        original: Option<Node<'_>>,
    ) -> Option<Difference> {
        let values = sides.map(|side| BTreeMap::from_iter(side.entries()));
        let originals = original.map(|original| BTreeMap::from_iter(original.entries()));
        let added = sides[1].entries().filter(|(key, _)| !values[0].contains_key(key));
        sides[0].entries().chain(added).find_map(|(key, _)| {
            let pair = values.each_ref().map(|values| values.get(&key).copied());
            let original = originals.as_ref().map(|originals| originals.get(&key).copied());
            let found = match (pair, original) {
                ([Some(_), _], Some(None)) if key.as_str().is_some() => return None,
                ([Some(left), Some(right)], _) => {
                    self.between([left, right], original.flatten())?
                }
                _ => of_values(pair),
            };
            Some(match (sides[0].kind(), key.as_str()) {
                (Kind::Struct, Some(name)) => found.within(Step::Field(name)),
                (Kind::Variant, Some(name)) => found.within(Step::Variant(name)),
                _ => found.within(Step::Entry(&shortened(key))),
            })
        })
    }
}

fn name(variant: Node<'_>) -> Option<Node<'_>> {
    variant.items().next()
}

fn between_bytes(sides: [&[u8]; 2]) -> Option<Difference> {
    let Some(index) = sides[0].iter().zip(sides[1]).position(|(left, right)| left != right) else {
        return of_lengths(sides.map(<[u8]>::len));
    };
    Some(Difference::new(sides.map(|side| side[index].to_string())).within(Step::Index(index)))
}

fn of_lengths(lens: [usize; 2]) -> Option<Difference> {
    (lens[0] != lens[1]).then(|| Difference::new(lens.map(|len| format!("{len} elements"))))
}

fn of_values(sides: [Option<Node<'_>>; 2]) -> Difference {
    let described = |node: Node<'_>| (shortened(node), format!("type {:#04x}", node.bytes()[0]));
    Difference::of(sides.map(|side| side.map(described)))
}
