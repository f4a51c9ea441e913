//! Finds the first place where two states part. Maps go by their keys, and in any order unless both are
//! known to keep one.

use xxhash_rust::xxh64::xxh64;

use super::node::{Lookup, Node};
use super::path::step_to_entry;
use super::probe::{Prober, hash_of_field_names};
use super::token::Kind;
use crate::dynamic::cursor::Scalar;
use crate::encoding::error::Step;
use crate::encoding::layout::{mix, name_hash};
use crate::mismatch::Mismatch;
use crate::mismatch::difference::{Difference, between_lengths, between_strings, shortened};

/// A recorded state as it was written. This build has read it and written it anew, which applied
/// migrations and dropped removed fields, but also made up defaults for new ones.
pub struct RecordedState<'a> {
    pub state: Node<'a>,
    /// The offsets of the removed fields, in order.
    pub dropped: &'a [u32],
    pub prober: Prober,
}

pub fn first_difference<'a>(
    frame: u64,
    sides: [Node<'a>; 2],
    original: Option<RecordedState<'a>>,
) -> Option<Mismatch> {
    Search { original, ..Search::default() }.run(frame, sides)
}

/// The same, but it passes over a struct's field that only one side has.
pub fn first_shared_difference(frame: u64, sides: [Node<'_>; 2]) -> Option<Mismatch> {
    Search { skips_lone_fields: true, ..Search::default() }.run(frame, sides)
}

#[derive(Default)]
struct Search<'a> {
    skips_lone_fields: bool,
    original: Option<RecordedState<'a>>,
    is_reordered: bool,
}

impl<'a> Search<'a> {
    fn run(mut self, frame: u64, sides: [Node<'a>; 2]) -> Option<Mismatch> {
        let Difference { path, sides: [recorded, actual] } =
            self.between(sides, self.original.as_ref().map(|original| original.state))?;
        let (path, is_reordered) = (path.trim_start_matches('.').to_owned(), self.is_reordered);
        Some(Mismatch { frame, event: None, path, recorded, actual, is_reordered })
    }

    fn between(&mut self, sides: [Node<'a>; 2], original: Option<Node<'a>>) -> Option<Difference> {
        if sides[0] == sides[1] {
            return None;
        }
        let kinds = sides.map(Node::kind);
        let original = original.filter(|original| are_alike(original.kind(), kinds[0]));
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
                self.between_payloads(sides, original)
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
            return between_lengths(sides.map(Node::len));
        }
        self.is_reordered = self.is_reordered || has_same_items(sides);
        found
    }

    /// Compares two variants of the same name. The recording may have stored the variant under an older name.
    fn between_payloads(
        &mut self,
        sides: [Node<'a>; 2],
        original: Option<Node<'a>>,
    ) -> Option<Difference> {
        let (left, right) = sides[0].payload().zip(sides[1].payload())?;
        let shares_a_field = |old: Node<'_>| {
            old.fields().any(|(key, _)| left.fields().any(|(new, _)| new.as_key() == key.as_key()))
        };
        let is_same_variant = original.and_then(name) == name(sides[0]);
        let original =
            original.and_then(Node::payload).filter(|&old| is_same_variant || shares_a_field(old));
        let found = self.between([left, right], original)?;
        Some(found.within(Step::Variant(name(sides[0]).and_then(Node::as_str).unwrap_or("?"))))
    }

    fn between_entries(
        &mut self,
        sides: [Node<'a>; 2],
        original: Option<Node<'a>>,
    ) -> Option<Difference> {
        let (lookups, originals) = (sides.map(Lookup::of), original.map(Lookup::of));
        let is_struct = sides[0].kind() == Kind::Struct;
        let added = sides[1].entries().filter(|&(key, _)| !lookups[0].has(key));
        let found = sides[0].entries().chain(added).find_map(|(key, _)| {
            let pair = lookups.each_ref().map(|lookup| lookup.get(key));
            let original = originals.as_ref().map(|originals| originals.get(key));
            let is_field = is_struct || key.is_field_name();
            let found = match (pair, original) {
                ([Some(_), _], Some(None)) if is_field => return None,
                ([Some(left), Some(right)], _) => {
                    self.between([left, right], original.flatten())?
                }
                _ if self.skips_lone_fields && is_field => return None,
                _ => of_values(pair),
            };
            Some((key, found))
        });
        let renamed = || self.between_renamed(sides[0], &lookups, (original?, originals.as_ref()?));
        let Some((key, found)) = found.or_else(renamed) else { return between_orders(sides) };
        Some(step_to_entry(is_struct, key, |step| found.within(step)))
    }

    /// Compares the recorded fields that this build has under another name. For an alias, a probe gives the
    /// new name. A migration does not say where it put a value, so the candidates are the new fields that are
    /// most like that value, and a difference is reported only if all of them differ.
    fn between_renamed(
        &mut self,
        recorded: Node<'a>,
        [in_recorded, in_actual]: &[Lookup<'a>; 2],
        (original, in_original): (Node<'a>, &Lookup<'a>),
    ) -> Option<(Node<'a>, Difference)> {
        let dropped = self.original.as_ref()?.dropped;
        let mut renamed = original.entries().filter(|&(key, value)| {
            key.as_str().is_some()
                && !in_recorded.has(key)
                && dropped.binary_search(&value.offset()).is_err()
        });
        let new_fields =
            Vec::from_iter(recorded.fields().filter(|&(key, _)| !in_original.has(key)));
        if new_fields.is_empty() {
            return None;
        }
        renamed.find_map(|(key, old)| {
            let context = mix(hash_of_field_names(recorded), name_hash(key.as_str()?));
            let new_name = self.original.as_mut()?.prober.new_name(original, [key, old], context);
            let by_alias = new_name.and_then(|name| in_recorded.field(name)).map(|(new, _)| new);
            let likeness = |&(new, value): &(Node<'_>, Node<'_>)| {
                (by_alias == Some(new), value.holds(old), value.kind() == old.kind())
            };
            let best = new_fields.iter().map(likeness).max();
            let candidates = new_fields.iter().filter(|field| Some(likeness(field)) == best);
            let differences = Option::<Vec<_>>::from_iter(candidates.map(|&(new, value)| {
                let source = Some(old).filter(|_| value == old || !value.holds(old));
                Some((new, self.between([value, in_actual.get(new)?], source)?))
            }));
            let found = differences.and_then(|all| all.into_iter().next());
            self.is_reordered &= found.is_some();
            found
        })
    }
}

/// A struct is stored as a map once it has a field with `flatten`.
fn are_alike(left: Kind<'_>, right: Kind<'_>) -> bool {
    left == right || [left, right].iter().all(|kind| matches!(kind, Kind::Struct | Kind::Map))
}

/// For two maps with the same entries.
fn between_orders(sides: [Node<'_>; 2]) -> Option<Difference> {
    if !sides.iter().all(|map| map.keeps_order()) {
        return None;
    }
    let keys = sides[0].entries().zip(sides[1].entries()).map(|(left, right)| [left.0, right.0]);
    let (place, keys) = keys.enumerate().find(|(_, [left, right])| left != right)?;
    Some(Difference::new(keys.map(|key| format!("the key {} in place {place}", shortened(key)))))
}

/// Whether two lists hold the same elements, by a sum of hashes that their order does not change.
fn has_same_items(sides: [Node<'_>; 2]) -> bool {
    let agree_in_first = |limit: usize| {
        let hash = |bytes: &[u8]| xxh64(&bytes[..bytes.len().min(limit)], bytes.len() as u64);
        let pairs = sides[0].items().zip(sides[1].items()).filter(|(left, right)| left != right);
        let (count, sum) = pairs.fold((0, 0_u64), |(count, sum), (left, right)| {
            (count + 1, sum.wrapping_add(hash(left.bytes())).wrapping_sub(hash(right.bytes())))
        });
        count > 1 && sum == 0
    };
    // A short look comes first, or each list on the path would read all that lies inside it.
    sides[0].len() == sides[1].len() && agree_in_first(64) && agree_in_first(usize::MAX)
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
