//! Finds out what a game does with a stored value, where serde does not let the decoder see that.
//!
//! A *probe* changes the stored state in one place, and decodes it once more. If the same game comes of it
//! with nonsense in place of a field's value, nothing reads that field. Otherwise serde's error tells which
//! type does. If a field stands twice, the error gives the name that the field has now.
//!
//! Each probe decodes the whole state. So values that are taken to be of one type share a *context*, which
//! is a hash, and one answer serves them all.

use std::collections::HashMap;

use rmp::Marker;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::decoder::decode;
use super::encoder::{Sorting, encode_to_check};
use super::node::{Document, Node};
use super::token::Kind;
use crate::encoding::error::Result;
use crate::encoding::layout::name_hash;

/// The list `[-123, true, "?"]`. Hardly any type accepts it, but a migration through JSON passes it on.
const NONSENSE: &[u8] = b"\x93\xd0\x85\xc3\xa1?";

pub struct Prober {
    redo: Redo,
    /// Whether nonsense changed the game, or the error that it gave.
    spoiled: HashMap<u64, Result<bool>>,
    differences: HashMap<u64, bool>,
    new_names: HashMap<u64, Option<String>>,
}

/// Decodes a state and writes it anew.
#[derive(Clone, Copy)]
struct Redo {
    run: fn(Node<'_>, usize) -> Result<Vec<u8>>,
    memory: usize,
}

impl Prober {
    /// For the values of one stored state, which is read as a `T`.
    pub fn new<T: Serialize + DeserializeOwned>(memory: usize) -> Self {
        // Lists are sorted, since one may come from a hash set.
        let run = |state: Node<'_>, memory| {
            encode_to_check(&decode::<Box<T>>(state, memory)?, Sorting::AlsoLists, None)
        };
        let (spoiled, differences, new_names) = Default::default();
        Self { redo: Redo { run, memory }, spoiled, differences, new_names }
    }

    pub fn is_read(&mut self, value: Node<'_>, context: u64) -> bool {
        !matches!(self.spoil(value, context), Ok(false))
    }

    /// What serde expects in this place, such as `f32`. Under `untagged` it does not say.
    pub fn expected(&mut self, value: Node<'_>, context: u64) -> Option<&str> {
        let error = self.spoil(value, context).as_ref().err()?;
        Some(error.message().rsplit_once(", expected ")?.1)
    }

    fn spoil(&mut self, value: Node<'_>, context: u64) -> &Result<bool> {
        let probe = || self.redo.compare(value, [NONSENSE, value.bytes()]);
        self.spoiled.entry(context).or_insert_with(probe)
    }

    /// Whether the two stand-ins for `value` are known to give different games, or one of them none.
    pub fn differ(&mut self, value: Node<'_>, stand_ins: [&[u8]; 2], context: u64) -> bool {
        let probe = || self.redo.compare(value, stand_ins).unwrap_or(true);
        *self.differences.entry(context).or_insert_with(probe)
    }

    /// The name of the field that reads this entry of a stored struct.
    pub fn new_name(
        &mut self,
        stored: Node<'_>,
        entry: [Node<'_>; 2],
        context: u64,
    ) -> Option<&str> {
        let probe = || {
            let repeated = collection_of(Kind::Map, stored.items().chain(entry));
            let error = self.redo.with(stored, &repeated).err()?;
            Some(error.message().strip_prefix("duplicate field `")?.strip_suffix('`')?.to_owned())
        };
        self.new_names.entry(context).or_insert_with(probe).as_deref()
    }
}

impl Redo {
    fn with(self, value: Node<'_>, stand_in: &[u8]) -> Result<Vec<u8>> {
        let (before, after) = value.surroundings();
        (self.run)(Document::of([before, stand_in, after].concat())?.root(), self.memory)
    }

    fn compare(self, value: Node<'_>, [first, second]: [&[u8]; 2]) -> Result<bool> {
        let outcome = self.with(value, first)?;
        // A default such as a new id differs each time, and then a difference proves nothing.
        Ok(outcome != self.with(value, second)? && outcome == self.with(value, first)?)
    }
}

/// The bytes of a list with these elements, or of a map with these keys and values in turn.
pub fn collection_of<'a>(kind: Kind<'_>, items: impl Iterator<Item = Node<'a>>) -> Vec<u8> {
    let (marker, items_in_one) =
        if kind == Kind::List { (Marker::Array32, 1) } else { (Marker::Map32, 2) };
    let mut bytes = vec![marker.to_u8(), 0, 0, 0, 0];
    let len = items.map(|item| bytes.extend(item.bytes())).count() / items_in_one;
    bytes[1..5].copy_from_slice(&(len as u32).to_be_bytes());
    bytes
}

/// It does not depend on their order, and leaves out the keys of a map.
pub fn hash_of_field_names(node: Node<'_>) -> u64 {
    let names = node.fields().filter_map(|(key, _)| key.as_str());
    names.fold(0, |sum, name| sum.wrapping_add(name_hash(name)))
}
