//! Learns which member each alias belongs to.
//!
//! serde lists all names in one row. But a derived `Deserialize` reads a member's index and each of
//! its names as one variant of a private enum, and discriminants can be compared for any type.

use core::hash::BuildHasher;
use core::mem;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, DefaultHasher};

use serde::de::{DeserializeSeed, IntoDeserializer, MapAccess};

use super::graph::{Names, NodeId};
use crate::encoding::error::{CodecError, Result};

#[derive(Clone, Copy)]
pub enum Identifier {
    Index(usize),
    Name(&'static str),
}

/// Which member of `node` is this?
pub struct Question {
    pub node: NodeId,
    pub identifier: Identifier,
    /// It is the same for all identifiers of one member.
    pub answer: Option<u64>,
}

/// Each of `names` that is not among `members`, after the index of its member, in order.
pub fn find(
    names: Names,
    members: &[&str],
    mut answer: impl FnMut(Identifier) -> Option<u64>,
) -> Vec<(usize, &'static str)> {
    let known = (0..members.len()).filter_map(|at| Some((answer(Identifier::Index(at))?, at)));
    let known: HashMap<_, _> = known.collect();
    let mut aliases = Vec::from_iter(names.iter().filter_map(|&name| {
        let &member = known.get(&answer(Identifier::Name(name))?)?;
        (name != members[member]).then_some((member, name))
    }));
    aliases.sort_unstable();
    aliases.dedup();
    aliases
}

/// Has `seed` answer the question, and returns the error that ends the run.
pub fn ask<'de>(question: &mut Question, seed: impl DeserializeSeed<'de>) -> CodecError {
    let member: Result<_> = match question.identifier {
        Identifier::Index(index) => seed.deserialize((index as u32).into_deserializer()),
        Identifier::Name(name) => seed.deserialize(name.into_deserializer()),
    };
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    question.answer = member.ok().map(|member| hasher.hash_one(mem::discriminant(&member)));
    asked()
}

fn asked() -> CodecError {
    CodecError::unsupported("the run was only to ask for a name")
}

impl<'de> MapAccess<'de> for Question {
    type Error = CodecError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        Err(ask(self, seed))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, _: S) -> Result<S::Value> {
        Err(asked())
    }
}
