//! Finds *narrowing*: a stored value that a load has changed because its new type holds less than its old one
//! did.
//!
//! The decoder refuses most such values itself. This file finds the two cases that the decoder cannot see:
//!
//! - A set or a map keeps only one of two equal keys. For example, `[1, 1, 2]` loses an element if its field
//!   changes from a `Vec` to a `BTreeSet`.
//! - When serde reads from its own buffer, as under `flatten`, it rounds a number to fit a float type, and
//!   clamps one to fit a `Saturating` integer.
//!
//! Both cases show as a difference between the stored value and the *rewritten* one, which is the loaded
//! value serialized again. But a game's own migration may also round a number or drop an element. That is
//! intended, and must be accepted. So [probes](super::probe) find out whether serde or a migration made the
//! change.

use core::iter;
use std::collections::{HashMap, HashSet};

use super::node::Node;
use super::numbers::{fits_f32, fits_f64, narrowings};
use super::pairing::Counterparts;
use super::probe::{Prober, collection_of};
use super::reading::Reading;
use super::token::Kind;
use crate::dynamic::cursor::Scalar;
use crate::encoding::layout::mix;

const MERGED: &str = "some keys or elements that are stored here are equal in their new type, which would \
                      keep only one of them";

/// A value in a stored state that may have lost data when it was loaded as this build's type.
pub struct Suspect<'a> {
    pub stored: Node<'a>,
    /// The value at the same place after the loaded state was serialized again, if there is one. If a list
    /// came back in another order, and nothing tells its elements apart, this may be from another element.
    pub rewritten: Option<Node<'a>>,
    /// The key under which the results of probes (trial decodings with this value replaced) are cached.
    /// Values that seem to have the same Rust type share a key.
    pub context: u64,
}

impl Suspect<'_> {
    /// Returns a description of what the stored value has lost in its new type, for an error message. Returns
    /// `None` if it has lost nothing, or if the game's own migration made the change.
    pub fn narrowing(&self, reading: &Reading, prober: &mut Prober) -> Option<String> {
        match self.stored.kind() {
            Kind::Scalar(old)
                if reading.is_buffered(self.stored) && self.is_narrowed_number(old, prober) =>
            {
                Some(format!("{old} does not fit in its new type"))
            }
            Kind::List | Kind::Map
                if self.has_lost_repeats(reading, prober)
                    || self.has_merged_keys(reading, prober) =>
            {
                Some(MERGED.to_owned())
            }
            _ => None,
        }
    }

    /// Returns whether serde rounded or clamped the stored number `old` to fit its new type. The decoder
    /// cannot prevent that under attributes such as `flatten`, where serde decodes the number from a
    /// temporary copy.
    fn is_narrowed_number(&self, old: Scalar<'_>, prober: &mut Prober) -> bool {
        // A probe (a trial decoding of the whole state) is slow, so skip it if any type would hold the number.
        if narrowings(old).all(|new| new.is_none()) {
            return false;
        }
        let in_its_place = self.rewritten.map(Node::kind);
        match prober.expected(self.stored, self.context) {
            Some("f32") => return !fits_f32(old),
            Some("f64") => return !fits_f64(old),
            // serde changes a number only for a float or a `Saturating` integer. This type is neither, so the
            // game's own code made the change.
            Some(other) if !other.contains("saturating") => return false,
            // The type is not known, as under `untagged`. If it is not even a scalar, a migration has made it.
            None if !matches!(in_its_place, Some(Kind::Scalar(_))) => return false,
            _ => {}
        }
        let is_narrowing = |new: Scalar<'_>| narrowings(old).any(|it| it == Some(new));
        let looks_narrowed = matches!(in_its_place, Some(Kind::Scalar(new)) if is_narrowing(new));
        // Numbers that the same types cannot hold share a probe. But a number that a migration has dropped or
        // replaced says nothing of those that it has kept, so the ones that look narrowed have their own.
        let traits = narrowings(old).map(|new| new.is_some()).chain([looks_narrowed]);
        let context = traits.map(u64::from).fold(self.context, mix);
        prober.becomes(self.stored, &is_narrowing, context).unwrap_or(looks_narrowed)
    }

    /// Returns whether the stored list or map was loaded into a set or a map that kept only one of several
    /// keys which are stored alike, or which are aliases of one variant.
    fn has_lost_repeats(&self, reading: &Reading, prober: &mut Prober) -> bool {
        let stored = self.stored;
        let has_aliases = reading.merged.contains(&stored.offset());
        if stored.kind() == Kind::Map {
            return has_aliases;
        }
        let is_set = reading.is_keyed(stored);
        let may_be_set = is_set || reading.is_buffered(stored);
        let mut seen = HashSet::new();
        if !(has_aliases || may_be_set && stored.items().any(|it| !seen.insert(it.bytes()))) {
            return false;
        }
        // If there is no list in its place, a migration has made something else of it, and only a set that
        // the decoder saw counts.
        if self.rewritten.is_none_or(|it| it.kind() != Kind::List) {
            return is_set;
        }
        // A multiset or a `Vec` keeps equal elements. The length of `rewritten` cannot tell those from a set,
        // since it may be from another element of a list. A migration that drops all these elements ignores
        // their repeats too, but merges nothing.
        self.ignores_repeats(prober) && !self.loads_with_each(0, prober)
    }

    /// Returns whether the stored list or map was loaded into a set or a map that took two different stored
    /// keys to be equal, and so kept only one of them.
    fn has_merged_keys(&self, reading: &Reading, prober: &mut Prober) -> bool {
        let (stored, kind) = (self.stored, self.stored.kind());
        let shorter = self.rewritten.filter(|it| it.kind() == kind && it.len() < stored.len());
        // The collection has fewer items after loading than were stored, and the decoder did not see why.
        // Either different stored keys have become equal in their new type, or a migration has removed some
        // on purpose.
        shorter.is_some_and(|rewritten| {
            let may_be_keyed = kind == Kind::Map
                || reading.is_keyed(stored)
                || reading.is_buffered(stored) && self.ignores_repeats(prober);
            may_be_keyed
                && self.takes_missing_keys(rewritten, prober)
                && self.loads_as(rewritten.bytes(), self.context, prober)
        })
    }

    /// Returns whether the keys that this collection lost in loading, which are in `stored` but not in
    /// `rewritten`, do load once the other keys are taken away. If so, they were lost because they equal
    /// other keys, and not because a migration filters them out.
    fn takes_missing_keys(&self, rewritten: Node<'_>, prober: &mut Prober) -> bool {
        let (kind, is_map) = (self.stored.kind(), self.stored.kind() == Kind::Map);
        let width = 1 + usize::from(is_map);
        let keys = rewritten.items().step_by(width).map(|key| (key.as_key(), key.is_field_name()));
        let kept = HashMap::<_, _>::from_iter(keys);
        // If the loaded collection is empty, or has only the fields of a struct with `flatten`, it has no key
        // that a missing key could have merged with.
        if kept.values().all(|&is_field| is_field) {
            return false;
        }
        let items = Vec::from_iter(self.stored.items());
        let is_field = |entry: &&[Node<'_>]| {
            entry[0].is_field_name() || kept.get(&entry[0].as_key()) == Some(&true)
        };
        let fields = items.chunks(width).filter(is_field).flatten().copied();
        let is_missing =
            |entry: &&[Node<'_>]| !is_field(entry) && !kept.contains_key(&entry[0].as_key());
        let missing = Vec::from_iter(items.chunks(width).filter(is_missing).flatten().copied());
        // If every stored key is still in the loaded collection, a list can only have shrunk by losing its
        // duplicates, and a map by losing struct fields.
        if missing.is_empty() {
            return !is_map;
        }
        let (without, with) =
            (collection_of(kind, fields.clone()), collection_of(kind, fields.chain(missing)));
        // The cache key `context` is inverted, so that this result does not share a cache entry with that of
        // `loads_as`.
        prober.differ(self.stored, [&without, &with], !self.context)
    }

    /// Returns whether the stored list loads as the same value however often it has each element. A set does,
    /// but a list that a migration filters or shortens does not.
    fn ignores_repeats(&self, prober: &mut Prober) -> bool {
        self.loads_with_each(1, prober) && self.loads_with_each(2, prober)
    }

    /// Returns whether the stored list loads as the same value if it has each of its elements `times` times.
    fn loads_with_each(&self, times: usize, prober: &mut Prober) -> bool {
        let mut seen = HashSet::new();
        let distinct = self.stored.items().filter(|it| seen.insert(it.bytes()));
        let stand_in = collection_of(Kind::List, distinct.flat_map(|it| iter::repeat_n(it, times)));
        self.loads_as(&stand_in, mix(self.context, times as u64), prober)
    }

    /// Returns whether the state loads the same with `stand_in` in place of the stored value. The answer is
    /// cached under `context`.
    fn loads_as(&self, stand_in: &[u8], context: u64, prober: &mut Prober) -> bool {
        !prober.differ(self.stored, [stand_in, self.stored.bytes()], context)
    }
}

/// For each plain value of the list `stored`, gives the element of `rewritten` that it has most likely become.
///
/// A migration may have dropped or moved some numbers. So a number that differs from the one at its position
/// is paired with its own rounded or clamped form, if `rewritten` has that anywhere.
pub fn narrowed_elements<'a>(stored: Node<'a>, rewritten: Node<'a>) -> Counterparts<'a> {
    let scalar = |item: Node<'a>| match item.kind() {
        Kind::Scalar(scalar) => Some(scalar),
        _ => None,
    };
    let by_value =
        HashMap::<_, _>::from_iter(rewritten.items().filter_map(|it| Some((scalar(it)?, it))));
    let mut in_order = rewritten.items();
    Box::new(stored.items().map(move |item| {
        let in_its_place = in_order.next();
        let old = scalar(item).filter(|_| in_its_place != Some(item));
        let mut candidates = old.into_iter().flat_map(narrowings).flatten();
        candidates.find_map(|new| by_value.get(&new).copied()).or(in_its_place)
    }))
}
