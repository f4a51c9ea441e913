//! The fingerprint, as `docs/formats.md` specifies it. It must never change.
//!
//! A shape is hashed as the tree that it unfolds to, cut at a fixed depth. So neither the names of
//! types nor which of them are shared can show, and recursion needs no special case.

use xxhash_rust::xxh64::Xxh64;

use super::model::Schema;
use super::shape::{MAX_DEPTH, Shape, Types};

impl Schema {
    /// A hash of the names, versions and shapes. Peers with equal fingerprints read each other's
    /// packets. It is the same on every platform and in every release.
    #[must_use]
    pub fn fingerprint(&self) -> u64 {
        hash_events(self)
    }
}

fn hash_events(schema: &Schema) -> u64 {
    let (types, places) = (&schema.types, schema.types.entries().len() * MAX_DEPTH);
    let mut digests = Digests { types, known: vec![0; places], is_known: vec![false; places] };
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
    /// A row for each named type, with a place for each level. Without it, shared and recursive
    /// types would take exponential time.
    known: Vec<u64>,
    is_known: Vec<bool>,
}

impl Digests<'_> {
    fn of(&mut self, shape: &Shape, levels: usize) -> u64 {
        let Some(below) = levels.checked_sub(1) else { return 0 };
        if let Shape::Type(reference) = shape
            && let Some(entry) = self.types.definition(reference)
        {
            let place = entry * MAX_DEPTH + below;
            if !self.is_known[place] {
                self.known[place] = self.of(&self.types.entries()[entry].shape, levels);
                self.is_known[place] = true;
            }
            return self.known[place];
        }

        let mut hash = Xxh64::new(0);
        put_text(&mut hash, shape.keyword());
        for (name, child) in shape.children() {
            put_text(&mut hash, name);
            put_number(&mut hash, self.of(child, below));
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
