//! Finds the first difference between two stored states.
//!
//! The two *sides* are always in the order `[recorded, actual]`. Lists are compared by index, and structs and
//! maps by key. The order of a map's entries matters only if both maps are marked as keeping an order.
//!
//! # States of two builds
//!
//! A checkpoint may come from a build whose types were different. The caller then loads it with this build's
//! types and serializes it again, which applies aliases and migrations, and passes the result as the recorded
//! side. But that also fills each new field with a default, which must not be reported as a difference. So
//! the search also walks the *original*, the state as it was recorded, to see which fields it really had:
//!
//! ```text
//! original   { hp: 7 }
//! recorded   { life: 7, mana: 0 }    `life` has the alias `hp`, and `mana` is new
//! actual     { life: 7, mana: 5 }    `life` is compared, and `mana` is skipped
//! ```

use xxhash_rust::xxh64::xxh64;

use super::node::{Lookup, Node};
use super::pairing::{Places, by_position, counterparts};
use super::path::step_to_entry;
use super::probe::{Prober, hash_of_field_names};
use super::sorted_lists::SortedLists;
use super::token::Kind;
use crate::dynamic::cursor::Scalar;
use crate::encoding::error::Step;
use crate::encoding::layout::{mix, name_hash};
use crate::mismatch::Mismatch;
use crate::mismatch::difference::{Difference, between_lengths, between_strings, shortened};

/// A recorded state in its original bytes, which another build may have written.
///
/// The state that is compared is this one after it was loaded and serialized again. That applies migrations
/// and drops removed fields, but also fills new fields with defaults. The original bytes show which fields
/// are new, so that the comparison can skip them.
pub struct RecordedState<'a> {
    pub state: Node<'a>,
    /// The offsets in `state`, in ascending order, of the values of the fields that this build has removed.
    pub dropped: &'a [u32],
    pub prober: Prober,
    /// The lists whose order means nothing, in the recorded side of the comparison.
    pub sorted_lists: SortedLists,
}

/// Returns the first difference between two states, given as `[recorded, actual]`. `original` is the recorded
/// state as another build may have stored it, before it was loaded. If it is given, the fields that have been
/// added since are skipped. `frame` is only copied into the result.
pub fn first_difference<'a>(
    frame: u64,
    sides: [Node<'a>; 2],
    original: Option<RecordedState<'a>>,
) -> Option<Mismatch> {
    Search { original, ..Search::default() }.run(frame, sides)
}

/// Returns the first difference between two states, given as `[recorded, actual]`, but skips any field of a
/// struct that only one of them has.
pub fn first_shared_difference(frame: u64, sides: [Node<'_>; 2]) -> Option<Mismatch> {
    Search { skips_lone_fields: true, ..Search::default() }.run(frame, sides)
}

#[derive(Default)]
struct Search<'a> {
    /// Whether a field that only one of the two states has is skipped, and not reported as a difference.
    skips_lone_fields: bool,
    original: Option<RecordedState<'a>>,
    /// Whether a list on the path to the difference has the same elements on both sides, in another order.
    is_reordered: bool,
}

impl<'a> Search<'a> {
    fn run(mut self, frame: u64, sides: [Node<'a>; 2]) -> Option<Mismatch> {
        let Difference { path, sides: [recorded, actual] } =
            self.between(sides, self.original.as_ref().map(|original| original.state))?;
        let path = path.trim_start_matches('.').to_owned();
        let is_reordered = self.is_reordered;
        Some(Mismatch { frame, event: None, path, recorded, actual, is_reordered })
    }

    /// Returns the first difference between two values, given as `[recorded, actual]`. `original` is the
    /// recorded value as it was stored, before this build loaded it, if that is known.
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
        let [recorded, actual] = sides;
        let is_from_hash_table =
            self.original.as_ref().is_some_and(|original| original.sorted_lists.contains(recorded));
        let places = if is_from_hash_table { Places::Arbitrary } else { Places::LikelySame };
        let mut originals = original.into_iter().flat_map(|it| counterparts(recorded, it, places));
        // Both lists of a hash table were sorted by their bytes, so an item is usually at the same index in
        // each. But a new field has its default in the recorded list and its real value in the actual one,
        // which can sort the item to another index.
        let actual_items = if is_from_hash_table && recorded.len() == actual.len() {
            counterparts(recorded, actual, Places::LikelySame)
        } else {
            by_position(actual)
        };
        let mut pairs = recorded.items().zip(actual_items).enumerate();
        let found = pairs.find_map(|(index, (recorded, actual))| {
            let found = self.between([recorded, actual?], originals.next().flatten())?;
            Some(found.within(Step::Index(index)))
        });
        if found.is_none() {
            return between_lengths(sides.map(Node::len));
        }
        self.is_reordered = self.is_reordered || has_same_items(sides);
        found
    }

    /// Compares the payloads of two variants of the same name. `original` is the recorded variant before this
    /// build loaded it. If it had another name then, it may be an unrelated variant, so its payload is used
    /// to tell which fields are new only if it shares a field with the loaded payload.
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
                // The recording had no field of this name. Either the field is new, and is skipped, or it was
                // renamed, and `between_renamed` compares it.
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

    /// Compares the recorded fields that this build has under another name, and returns the new name of the
    /// first that differs, with the difference.
    ///
    /// If the old name is an alias, a trial decoding gives the new name. A migration does not say where it
    /// put a value, so the candidates are the new fields that are most like that value, and a difference is
    /// reported only if all of them differ.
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
                // If a migration has wrapped the old value in a larger one, their parts do not line up, so
                // the old value cannot show which fields of the new one were recorded.
                let source = Some(old).filter(|_| value == old || !value.holds(old));
                Some((new, self.between([value, in_actual.get(new)?], source)?))
            }));
            let found = differences.and_then(|all| all.into_iter().next());
            // Comparing the candidates may have set `is_reordered`. Clear it if no difference is reported for
            // them.
            self.is_reordered &= found.is_some();
            found
        })
    }
}

/// Returns whether two kinds are equal, where a struct and a map count as equal. A struct is stored as a map
/// once it gains a field with `flatten`.
fn are_alike(left: Kind<'_>, right: Kind<'_>) -> bool {
    left == right || [left, right].iter().all(|kind| matches!(kind, Kind::Struct | Kind::Map))
}

/// Returns the first position at which two maps with the same entries have different keys. Returns `None`
/// unless the order of both maps is a part of their value.
fn between_orders(sides: [Node<'_>; 2]) -> Option<Difference> {
    if !sides.iter().all(|map| map.keeps_order()) {
        return None;
    }
    let keys = sides[0].entries().zip(sides[1].entries()).map(|(left, right)| [left.0, right.0]);
    let (place, keys) = keys.enumerate().find(|(_, [left, right])| left != right)?;
    Some(Difference::new(keys.map(|key| format!("the key {} in place {place}", shortened(key)))))
}

/// Returns whether two lists hold the same elements in a different order. It compares sums of the elements'
/// hashes, which do not depend on the order.
fn has_same_items(sides: [Node<'_>; 2]) -> bool {
    let agree_in_first = |limit: usize| {
        let hash = |bytes: &[u8]| xxh64(&bytes[..bytes.len().min(limit)], bytes.len() as u64);
        let pairs = sides[0].items().zip(sides[1].items()).filter(|(left, right)| left != right);
        let (count, sum) = pairs.fold((0, 0_u64), |(count, sum), (left, right)| {
            (count + 1, sum.wrapping_add(hash(left.bytes())).wrapping_sub(hash(right.bytes())))
        });
        count > 1 && sum == 0
    };
    // Start by hashing only 64 bytes of each element, which is enough to rule out most lists. Otherwise every
    // list on the path to a difference would hash all that is nested inside it.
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

/// Describes two differing values as a whole. A side is `None` if it has no such value. If both print alike,
/// the first byte of each, which gives its stored type, is shown too.
fn of_values(sides: [Option<Node<'_>>; 2]) -> Difference {
    let described = |node: Node<'_>| (shortened(node), format!("type {:#04x}", node.bytes()[0]));
    Difference::of(sides.map(|side| side.map(described)))
}
