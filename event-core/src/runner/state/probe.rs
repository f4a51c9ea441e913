//! Finds out whether a game reads a stored field, where serde does not let the decoder see that.
//!
//! A *probe* decodes the state once more, with nonsense in place of that field's value. If the same game
//! comes of it, nothing reads the field.

use std::collections::HashMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::decoder::decode;
use super::encoder::{Sorting, encode_to_check};
use super::node::{Document, Node};
use super::token::NONSENSE;
use crate::encoding::error::Result;

/// Each probe decodes the whole state, so fields with one path get no more than this.
const MAX_PROBES_OF_A_PATH: usize = 32;

/// Decodes a state and writes it anew. Lists are sorted, since one may come from a hash set.
pub type Outcome = fn(Node<'_>, usize) -> Result<Vec<u8>>;

pub fn outcome<T: Serialize + DeserializeOwned>(state: Node<'_>, memory: usize) -> Result<Vec<u8>> {
    encode_to_check(&decode::<Box<T>>(state, memory)?, Sorting::AlsoLists, None)
}

pub struct Prober<'a> {
    state: Node<'a>,
    memory: usize,
    outcome: Outcome,
    /// The outcome of the state as it is stored.
    unchanged: Option<Vec<u8>>,
    /// For each path, the contexts in which a field with that path was found to be read, or not.
    answers: HashMap<String, HashMap<u64, bool>>,
}

impl<'a> Prober<'a> {
    pub fn new(state: Node<'a>, memory: usize, outcome: Outcome) -> Self {
        Self { state, memory, outcome, unchanged: None, answers: HashMap::new() }
    }

    pub fn is_read(&mut self, value: Node<'a>, path: &str, context: u64) -> Result<bool> {
        self.differs_from(value, NONSENSE, path, context)
    }

    /// Whether another game comes of the state if `stand_in` takes the place of `value`.
    ///
    /// Fields with one path and one context are taken to be of one type, and share an answer. So a list of
    /// any length takes a few probes.
    pub fn differs_from(
        &mut self,
        value: Node<'a>,
        stand_in: &[u8],
        path: &str,
        context: u64,
    ) -> Result<bool> {
        let known = self.answers.get(path);
        if let Some(&answer) = known.and_then(|known| known.get(&context)) {
            return Ok(answer);
        }
        if let Some(known) = known.filter(|known| known.len() >= MAX_PROBES_OF_A_PATH) {
            return Ok(known.values().all(|&differs| differs));
        }
        let answer = self.probe(value, stand_in)?;
        self.answers.entry(path.to_owned()).or_default().insert(context, answer);
        Ok(answer)
    }

    fn probe(&mut self, value: Node<'a>, stand_in: &[u8]) -> Result<bool> {
        let (before, after) = value.surroundings();
        let spoiled = Document::of([before, stand_in, after].concat());
        // A decoding that succeeds may still have read it, and fallen back on another variant.
        let Ok(changed) = spoiled.and_then(|it| (self.outcome)(it.root(), self.memory)) else {
            return Ok(true);
        };
        let unchanged = match &mut self.unchanged {
            Some(known) => known,
            unknown => unknown.insert((self.outcome)(self.state, self.memory)?),
        };
        Ok(changed != *unchanged)
    }
}
