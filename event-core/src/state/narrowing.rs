//! Finds the values that a load has changed where the decoder cannot see it. A set or a map takes a key
//! only once, and from its own buffer serde rounds a float and clamps a `Saturating` integer.
//!
//! What a game's own migration rounds or leaves out is meant, and passes.

use std::collections::{HashMap, HashSet};

use super::node::Node;
use super::numbers::{fits_f32, fits_f64, is_clamped, is_rounded};
use super::probe::{Prober, collection_of};
use super::reading::Reading;
use super::token::Kind;
use crate::dynamic::cursor::Scalar;

/// A stored value, with what the state that was written anew seems to have for it.
pub struct Suspect<'a> {
    pub stored: Node<'a>,
    pub rewritten: Option<Node<'a>>,
    pub context: u64,
}

impl Suspect<'_> {
    /// What the load has done to the value, in words.
    pub fn narrowing(&self, reading: &Reading, prober: &mut Prober) -> Option<String> {
        match self.stored.kind() {
            Kind::Scalar(old) if reading.is_buffered(self.stored) && self.is_cut(old, prober) => {
                Some(format!("{old} does not fit in its new type"))
            }
            Kind::List | Kind::Map if self.has_merged_keys(reading, prober) => Some(
                "some keys or elements that are stored here are equal in their new type, which would keep \
                 only one of them"
                    .to_owned(),
            ),
            _ => None,
        }
    }

    fn is_cut(&self, old: Scalar<'_>, prober: &mut Prober) -> bool {
        let has_changed = (self.rewritten).is_some_and(
            |new| matches!(new.kind(), Kind::Scalar(new) if is_rounded(old, new) || is_clamped(old, new)),
        );
        if !has_changed && (self.rewritten.is_some() || fits_f32(old)) {
            return false;
        }
        match prober.expected(self.stored, self.context) {
            Some("f32") => !fits_f32(old),
            Some("f64") => !fits_f64(old),
            Some(other) if !other.contains("saturating") => false,
            _ => has_changed && self.loads_as_rewritten(prober),
        }
    }

    fn has_merged_keys(&self, reading: &Reading, prober: &mut Prober) -> bool {
        let (stored, kind) = (self.stored, self.stored.kind());
        let rewritten = self.rewritten.filter(|rewritten| rewritten.kind() == kind);
        if rewritten.is_some_and(|rewritten| rewritten.len() >= stored.len()) {
            return false;
        }
        let different = || stored.items().map(Node::bytes).collect::<HashSet<_>>().len();
        let is_set = kind == Kind::List && reading.is_keyed(stored);
        if reading.merged.contains(&stored.offset()) || is_set && different() < stored.len() {
            return true;
        }
        rewritten.is_some_and(|rewritten| {
            let may_be_keyed = kind == Kind::Map
                || is_set
                || reading.is_buffered(stored) && different() == rewritten.len();
            may_be_keyed
                && self.takes_missing_keys(rewritten, prober)
                && self.loads_as_rewritten(prober)
        })
    }

    /// Whether the keys that did not come back are taken when they stand alone, and so were not left out on
    /// purpose.
    fn takes_missing_keys(&self, rewritten: Node<'_>, prober: &mut Prober) -> bool {
        let (kind, is_map) = (self.stored.kind(), self.stored.kind() == Kind::Map);
        let width = 1 + usize::from(is_map);
        let keys = rewritten.items().step_by(width).map(|key| (key.as_key(), key.is_field_name()));
        let kept = HashMap::<_, _>::from_iter(keys);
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
        if missing.is_empty() {
            return !is_map;
        }
        let (without, with) =
            (collection_of(kind, fields.clone()), collection_of(kind, fields.chain(missing)));
        prober.differ(self.stored, [&without, &with], !self.context)
    }

    /// Whether `rewritten` really is what `stored` became. In a list that came back in another order, it may
    /// be another element.
    fn loads_as_rewritten(&self, prober: &mut Prober) -> bool {
        let sides = self.rewritten.map(|rewritten| [rewritten.bytes(), self.stored.bytes()]);
        sides.is_some_and(|sides| !prober.differ(self.stored, sides, self.context))
    }
}
