//! Learns which field or variant each `#[serde(alias)]` belongs to.
//!
//! serde gives the real names and the aliases in one flat list, such as `["amount", "dmg", "source"]`.
//! But a derived `Deserialize` first decodes each identifier into a private enum, with one variant for
//! each member. A member's index, its name and its aliases all decode to the same variant. That enum
//! cannot be named here, but `mem::discriminant` works on any type. So if index 0 and `"dmg"` give the
//! same discriminant, then `"dmg"` is a name of member 0.
//!
//! Each identifier is looked up in a run of its own, which stops as soon as it has the answer.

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

/// A request to find out which member of the struct or enum `node` the `identifier` selects.
pub struct Question {
    pub node: NodeId,
    pub identifier: Identifier,
    /// A hash that is the same for the index, the name and the aliases of one member. It is `None` until
    /// the question has been asked, or if the type refused the identifier.
    pub answer: Option<u64>,
}

/// Returns the aliases among `names`, sorted, each paired with the index of its member (its field or
/// variant). `members` has the real name of each member. `answer` must return one number for a member's
/// index, its name and its aliases, and a different number for each member.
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

/// Finds out which field or variant the question's name or index selects, by deserializing it with `seed`,
/// and stores the answer in `question`. Returns an error for the caller to propagate, since the rest of the
/// value need not be built.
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

/// Poses as a map whose first key is the name or index that the question is about, since a struct's
/// `Deserialize` reads the identifiers of its fields only from a map.
impl<'de> MapAccess<'de> for Question {
    type Error = CodecError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        Err(ask(self, seed))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, _: S) -> Result<S::Value> {
        Err(asked())
    }
}
