//! The fingerprint, as `docs/formats.md` specifies it. It must never change.
//!
//! A shape is hashed as the tree that it unfolds to, cut at a fixed depth. So neither the names of
//! types nor which of them are shared can show, and recursion needs no special case.

use core::ptr;
use std::collections::HashMap;

use xxhash_rust::xxh64::Xxh64;

use super::Schema;
use super::shape::{MAX_DEPTH, Shape, Types};

pub fn of(schema: &Schema) -> u64 {
    let mut digests = Digests { types: &schema.types, known: HashMap::new() };
    let mut hash = Xxh64::new(0);
    for event in &schema.events {
        put_text(&mut hash, &event.name);
        put_number(&mut hash, event.version.into());
        put_number(&mut hash, digests.of(&event.shape, MAX_DEPTH));
    }
    hash.digest()
}

struct Digests<'a> {
    types: &'a Types,
    /// Without this, shared and recursive types would take exponential time.
    known: HashMap<(*const Shape, usize), u64>,
}

impl Digests<'_> {
    fn of(&mut self, shape: &Shape, levels: usize) -> u64 {
        if levels == 0 {
            return 0;
        }
        let is_named = matches!(shape, Shape::Type(_));
        let shape = self.types.resolve(shape);
        let key = (ptr::from_ref(shape), levels);
        if is_named && let Some(&digest) = self.known.get(&key) {
            return digest;
        }

        let mut hash = Xxh64::new(0);
        put_text(&mut hash, shape.keyword());
        for (name, child) in shape.children() {
            put_text(&mut hash, name);
            put_number(&mut hash, self.of(child, levels - 1));
        }
        if is_named {
            self.known.insert(key, hash.digest());
        }
        hash.digest()
    }
}

fn put_number(hash: &mut Xxh64, number: u64) {
    hash.update(&number.to_le_bytes());
}

fn put_text(hash: &mut Xxh64, text: &str) {
    put_number(hash, text.len() as u64);
    hash.update(text.as_bytes());
}
