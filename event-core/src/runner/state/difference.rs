//! Finds the first place where two states part. Maps go by their keys, in any order.

use alloc::collections::BTreeMap;

use super::node::{Kind, Node};
use crate::encoding::error::Step;
use crate::record::Mismatch;
use crate::record::value::cursor::Scalar;
use crate::record::value::finding::{Difference, between_lengths, between_strings, shortened};

/// A recorded state as it was written. This build has read it and written it anew, which applied
/// migrations and dropped removed fields, but also made up defaults for new ones.
#[derive(Clone, Copy)]
pub struct Original<'a> {
    pub state: Node<'a>,
    /// Whether this build reads a part of that state.
    pub reads: fn(Node<'_>, Node<'_>) -> bool,
}

pub fn first_difference<'a>(
    frame: u64,
    sides: [Node<'a>; 2],
    original: Option<Original<'a>>,
) -> Option<Mismatch> {
    Search { original, ..Search::default() }.run(frame, sides)
}

/// The same, but it passes over a struct's field that only one side has.
pub fn first_shared_difference(frame: u64, sides: [Node<'_>; 2]) -> Option<Mismatch> {
    Search { skips_lone_fields: true, ..Search::default() }.run(frame, sides)
}

type Entries<'a> = BTreeMap<Node<'a>, Node<'a>>;

#[derive(Default)]
struct Search<'a> {
    skips_lone_fields: bool,
    original: Option<Original<'a>>,
    /// The answers of `reads` by a field's old and new name, since each costs a whole decoding.
    read_fields: BTreeMap<[Node<'a>; 2], bool>,
    is_reordered: bool,
}

impl<'a> Search<'a> {
    fn run(mut self, frame: u64, sides: [Node<'a>; 2]) -> Option<Mismatch> {
        let Difference { path, sides: [recorded, actual] } =
            self.between(sides, self.original.map(|original| original.state))?;
        let (path, is_reordered) = (path.trim_start_matches('.').to_owned(), self.is_reordered);
        Some(Mismatch { frame, event: String::new(), path, recorded, actual, is_reordered })
    }

    fn between(&mut self, sides: [Node<'a>; 2], original: Option<Node<'a>>) -> Option<Difference> {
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
        sides: [Node<'a>; 2],
        original: Option<Node<'a>>,
    ) -> Option<Difference> {
        let mut originals = original.into_iter().flat_map(Node::items);
        let mut pairs = sides[0].items().zip(sides[1].items()).enumerate();
        let found = pairs.find_map(|(index, pair)| {
            Some(self.between(pair.into(), originals.next())?.within(Step::Index(index)))
        });
        if found.is_none() {
            return between_lengths(sides.map(|list| list.items().count()));
        }
        let [mut left, mut right] = sides.map(|list| Vec::from_iter(list.items()));
        left.sort_unstable();
        right.sort_unstable();
        self.is_reordered |= left == right;
        found
    }

    fn between_entries(
        &mut self,
        sides: [Node<'a>; 2],
        original: Option<Node<'a>>,
    ) -> Option<Difference> {
        let values = sides.map(|side| Entries::from_iter(side.entries()));
        let originals = original.map(|original| Entries::from_iter(original.entries()));
        let added = sides[1].entries().filter(|(key, _)| !values[0].contains_key(key));
        let found = sides[0].entries().chain(added).find_map(|(key, _)| {
            let pair = values.each_ref().map(|values| values.get(&key).copied());
            let original = originals.as_ref().map(|originals| originals.get(&key).copied());
            let found = match (pair, original) {
                ([Some(_), _], Some(None)) if key.as_str().is_some() => return None,
                ([Some(left), Some(right)], _) => {
                    self.between([left, right], original.flatten())?
                }
                _ if self.skips_lone_fields && sides[0].kind() == Kind::Struct => return None,
                _ => of_values(pair),
            };
            Some((key, found))
        });
        let (key, found) = found.or_else(|| self.between_renamed(&values, &originals?))?;
        Some(match (sides[0].kind(), key.as_str()) {
            (Kind::Struct, Some(name)) => found.within(Step::Field(name)),
            (Kind::Variant, Some(name)) => found.within(Step::Variant(name)),
            _ => found.within(Step::Entry(&shortened(key))),
        })
    }

    /// A field that this build lacks, and reads all the same, is an alias. Serde does not tell of which,
    /// so it differs if each new field does that could have come from it.
    fn between_renamed(
        &mut self,
        [recorded, actual]: &[Entries<'a>; 2],
        originals: &Entries<'a>,
    ) -> Option<(Node<'a>, Difference)> {
        let Original { state, reads } = self.original?;
        let is_field = |key: &Node<'_>| key.as_str().is_some();
        let mut gone =
            originals.iter().filter(|(key, _)| is_field(key) && !recorded.contains_key(key));
        gone.find_map(|(&old, &original)| {
            let candidates = (recorded.iter()).filter(|(key, value)| {
                !originals.contains_key(key) && value.kind() == original.kind()
            });
            let differences = Option::<Vec<_>>::from_iter(candidates.map(|(&new, &value)| {
                Some((new, self.between([value, *actual.get(&new)?], Some(original))?))
            }));
            let found = differences.and_then(|all| all.into_iter().next()).filter(|&(new, _)| {
                *self.read_fields.entry([old, new]).or_insert_with(|| reads(state, original))
            });
            self.is_reordered &= found.is_some();
            found
        })
    }
}

fn name(variant: Node<'_>) -> Option<Node<'_>> {
    variant.items().next()
}

fn between_bytes(sides: [&[u8]; 2]) -> Option<Difference> {
    let Some(index) = sides[0].iter().zip(sides[1]).position(|(left, right)| left != right) else {
        return between_lengths(sides.map(<[u8]>::len));
    };
    Some(Difference::new(sides.map(|side| side[index].to_string())).within(Step::Index(index)))
}

fn of_values(sides: [Option<Node<'_>>; 2]) -> Difference {
    let described = |node: Node<'_>| (shortened(node), format!("type {:#04x}", node.bytes()[0]));
    Difference::of(sides.map(|side| side.map(described)))
}
