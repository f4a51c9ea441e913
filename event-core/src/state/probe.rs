//! Finds out what a game does with a stored value, in the cases where serde hides that from the decoder.
//!
//! A *probe* changes the stored state in one place, decodes it again, and looks at the result. For a stored
//! `{ hp: 7, mana: 3 }`:
//!
//! ```text
//! probe                       result                     conclusion
//! { hp: 7, mana: NONSENSE }   the same state             nothing reads `mana`
//! { hp: NONSENSE, mana: 3 }   "..., expected f32"        `hp` is read, as an `f32`
//! { hp: 7, mana: 3, hp: 7 }   "duplicate field `life`"   `hp` is an alias of the field `life`
//! ```
//!
//! Each probe decodes the whole state, so probing every value would take quadratic time. The caller therefore
//! gives each value a *context*: a hash that is equal for values that seem to have the same Rust type. Only
//! the first value with each context is probed, and the answer is cached for the others.

use std::collections::HashMap;

use rmp::Marker;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::decoder::decode;
use super::encoder::{Sorting, encode_to_check};
use super::node::{Document, Node};
use super::token::Kind;
use crate::dynamic::cursor::Scalar;
use crate::encoding::error::Result;
use crate::encoding::layout::name_hash;

/// The list `[-123, true, "?"]`, which is put in place of a stored value to see whether the game's types read
/// that value. Hardly any type accepts it. But it is valid as JSON, so a migration that first reads
/// everything into a JSON value does not fail on it unless the value is really used.
const NONSENSE: &[u8] = b"\x93\xd0\x85\xc3\xa1?";

/// Runs probes, which decode altered versions of one stored state, and caches their results. Each cache is
/// keyed by a *context*, a hash that is equal for values that seem to have the same Rust type.
pub struct Prober {
    rewriter: Rewriter,
    /// Whether putting nonsense in place of a value changed the decoded state, or else the error that it
    /// caused.
    nonsense_results: HashMap<u64, Result<bool>>,
    differences: HashMap<u64, bool>,
    new_names: HashMap<u64, Option<String>>,
    outcomes: HashMap<u64, Option<bool>>,
}

/// Decodes a stored state as the game's type, and serializes the result for comparison. The type is hidden
/// behind a function pointer, so that `Prober` need not be generic.
#[derive(Clone, Copy)]
struct Rewriter {
    run: fn(Node<'_>, usize) -> Result<Vec<u8>>,
    memory: usize,
}

impl Prober {
    /// Creates a prober for the values of one stored state. Each trial decodes that state as a `T`, which may
    /// take at most `memory` bytes.
    pub fn new<T: Serialize + DeserializeOwned>(memory: usize) -> Self {
        // Sort the lists when the decoded state is serialized for comparison, since a list that is filled
        // from a hash set may have another order each time.
        let run = |state: Node<'_>, memory| {
            encode_to_check(&*decode::<Box<T>>(state, memory)?, Sorting::AlsoLists, None)
        };
        Self::with_rewriter(Rewriter { run, memory })
    }

    fn with_rewriter(rewriter: Rewriter) -> Self {
        let (nonsense_results, differences, new_names, outcomes) = Default::default();
        Self { rewriter, nonsense_results, differences, new_names, outcomes }
    }

    /// Returns whether the game reads `value`: whether putting nonsense in its place changes the decoded
    /// state, or causes an error.
    pub fn is_read(&mut self, value: Node<'_>, context: u64) -> bool {
        !matches!(self.try_nonsense(value, context), Ok(false))
    }

    /// Returns serde's description of the type that `value` is loaded as, such as `f32`. It decodes the state
    /// with nonsense in place of `value`, and takes what follows "expected" in the error. Returns `None` if
    /// there is no error, or if the error does not say, as under `untagged`.
    pub fn expected(&mut self, value: Node<'_>, context: u64) -> Option<&str> {
        let error = self.try_nonsense(value, context).as_ref().err()?;
        Some(error.message().rsplit_once(", expected ")?.1)
    }

    fn try_nonsense(&mut self, value: Node<'_>, context: u64) -> &Result<bool> {
        let probe = || self.rewriter.compare(value, [NONSENSE, value.bytes()]);
        self.nonsense_results.entry(context).or_insert_with(probe)
    }

    /// Decodes the state with each of the two `stand_ins` in place of `value`. Returns `true` if the two
    /// states are known to differ, or if either fails to decode.
    pub fn differ(&mut self, value: Node<'_>, stand_ins: [&[u8]; 2], context: u64) -> bool {
        let probe = || self.rewriter.compare(value, stand_ins).unwrap_or(true);
        *self.differences.entry(context).or_insert_with(probe)
    }

    /// Returns whether the stored `number` is loaded as a value for which `is_sought` is true. To find what
    /// it is loaded as, this decodes the state once with that number and once with a 1 in its place, and
    /// counts such values in both results. Returns `None` if the game refuses the 1.
    pub fn becomes(
        &mut self,
        number: Node<'_>,
        is_sought: &dyn Fn(Scalar<'_>) -> bool,
        context: u64,
    ) -> Option<bool> {
        let count_with = |stand_in: &[u8]| {
            let state = self.rewriter.with(number, stand_in).and_then(Document::of).ok()?;
            Some(state.root().scalars().filter(|&scalar| is_sought(scalar)).count())
        };
        let probe = || Some(count_with(number.bytes())? > count_with(&[1])?);
        *self.outcomes.entry(context).or_insert_with(probe)
    }

    /// Returns this build's name for the field that reads `entry`, a key and a value of the struct `stored`.
    /// That name differs from the key if the key is an alias. To find it, this decodes the state with the
    /// entry repeated, and takes the name from serde's "duplicate field" error. Returns `None` if there is no
    /// such error.
    pub fn new_name(
        &mut self,
        stored: Node<'_>,
        entry: [Node<'_>; 2],
        context: u64,
    ) -> Option<&str> {
        let probe = || {
            let repeated = collection_of(Kind::Map, stored.items().chain(entry));
            let error = self.rewriter.with(stored, &repeated).err()?;
            Some(error.message().strip_prefix("duplicate field `")?.strip_suffix('`')?.to_owned())
        };
        self.new_names.entry(context).or_insert_with(probe).as_deref()
    }
}

impl Rewriter {
    /// Decodes the state with the bytes `stand_in` in place of `value`, and returns the result, serialized.
    fn with(self, value: Node<'_>, stand_in: &[u8]) -> Result<Vec<u8>> {
        let (before, after) = value.surroundings();
        (self.run)(Document::of([before, stand_in, after].concat())?.root(), self.memory)
    }

    /// Returns whether the state decodes differently with `first` in place of `value` than with `second`.
    fn compare(self, value: Node<'_>, [first, second]: [&[u8]; 2]) -> Result<bool> {
        let outcome = self.with(value, first)?;
        // Decode with `first` a second time, to check that decoding is repeatable. If a field's default
        // differs each time, as a fresh id does, then a difference proves nothing.
        Ok(outcome != self.with(value, second)? && outcome == self.with(value, first)?)
    }
}

/// Returns the stored bytes of a list of `items` if `kind` is `List`. Otherwise it returns those of a map,
/// for which `items` has the keys and the values in turn.
pub fn collection_of<'a>(kind: Kind<'_>, items: impl Iterator<Item = Node<'a>>) -> Vec<u8> {
    let (marker, items_in_one) =
        if kind == Kind::List { (Marker::Array32, 1) } else { (Marker::Map32, 2) };
    let mut bytes = vec![marker.to_u8(), 0, 0, 0, 0];
    let len = items.map(|item| bytes.extend(item.bytes())).count() / items_in_one;
    bytes[1..5].copy_from_slice(&(len as u32).to_be_bytes());
    bytes
}

/// Returns a hash of the names of the fields of `node`, which does not depend on their order. A struct with
/// `flatten` is stored as a map, so for a map this hashes the keys that came from fields, and no others.
pub fn hash_of_field_names(node: Node<'_>) -> u64 {
    let names = node.fields().filter_map(|(key, _)| key.as_str());
    names.fold(0, |sum, name| sum.wrapping_add(name_hash(name)))
}
