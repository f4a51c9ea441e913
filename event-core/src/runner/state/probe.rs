//! Finds out what a game does with a stored value, where serde does not let the decoder see that.
//!
//! A *probe* changes the stored state in one place, and decodes it once more. If the same game comes of it
//! with nonsense in place of a field's value, nothing reads that field. If a field stands twice, serde's
//! error gives the name that the field has now.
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
use super::token::NONSENSE;
use crate::encoding::error::Result;
use crate::encoding::layout::{mix, name_hash};

pub struct Prober {
    memory: usize,
    /// Decodes a state and writes it anew.
    outcome: fn(Node<'_>, usize) -> Result<Vec<u8>>,
    /// The outcome of the state as it is stored.
    unchanged: Option<Vec<u8>>,
    differences: HashMap<u64, bool>,
    new_names: HashMap<u64, Option<String>>,
}

impl Prober {
    /// For the values of one stored state, which is read as a `T`.
    pub fn new<T: Serialize + DeserializeOwned>(memory: usize) -> Self {
        // Lists are sorted, since one may come from a hash set.
        let outcome = |state: Node<'_>, memory| {
            encode_to_check(&decode::<Box<T>>(state, memory)?, Sorting::AlsoLists, None)
        };
        let (differences, new_names) = Default::default();
        Self { memory, outcome, unchanged: None, differences, new_names }
    }

    pub fn is_read(&mut self, value: Node<'_>, context: u64) -> Result<bool> {
        self.differs_from(value, NONSENSE, context)
    }

    /// Whether another game is known to come of the state if `stand_in` takes the place of `value`.
    pub fn differs_from(&mut self, value: Node<'_>, stand_in: &[u8], context: u64) -> Result<bool> {
        if let Some(&answer) = self.differences.get(&context) {
            return Ok(answer);
        }
        let outcome = |state| (self.outcome)(state, self.memory);
        let unchanged = match &mut self.unchanged {
            Some(known) => known,
            unknown => unknown.insert(outcome(value.root())?),
        };
        let changed = replaced(value, stand_in);
        let answer = match changed.as_ref().ok().and_then(|changed| outcome(changed.root()).ok()) {
            // A decoding that succeeds may still have read it, and fallen back on another variant. But a
            // default such as a new id differs each time, and then a difference proves nothing.
            Some(changed) => changed != *unchanged && outcome(value.root())? == *unchanged,
            None => true,
        };
        self.differences.insert(context, answer);
        Ok(answer)
    }

    /// The name of the field that reads this entry of `stored` by an alias. `rewritten` is that struct as
    /// this build writes it.
    pub fn new_name(
        &mut self,
        stored: Node<'_>,
        (key, value): (Node<'_>, Node<'_>),
        rewritten: Node<'_>,
    ) -> Option<&str> {
        let context = mix(hash_of_field_names(rewritten), name_hash(key.as_str()?));
        let probe = || {
            let len = (stored.len() / 2 + 1) as u32;
            let mut repeated = [&[Marker::Map32.to_u8()][..], &len.to_be_bytes()].concat();
            stored.items().chain([key, value]).for_each(|item| repeated.extend(item.bytes()));
            let state = replaced(stored, &repeated).ok()?;
            let error = (self.outcome)(state.root(), self.memory).err()?;
            Some(error.message().strip_prefix("duplicate field `")?.strip_suffix('`')?.to_owned())
        };
        self.new_names.entry(context).or_insert_with(probe).as_deref()
    }
}

/// It does not depend on their order, and leaves out the keys of a map.
pub fn hash_of_field_names(node: Node<'_>) -> u64 {
    let names = node.fields().filter_map(|(key, _)| key.as_str());
    names.fold(0, |sum, name| sum.wrapping_add(name_hash(name)))
}

fn replaced(value: Node<'_>, stand_in: &[u8]) -> Result<Document<'static>> {
    let (before, after) = value.surroundings();
    Document::of([before, stand_in, after].concat())
}
