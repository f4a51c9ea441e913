//! Computes the fingerprint of a schema, as `docs/formats.md` specifies it. The result must never change.
//!
//! A shape is hashed as the tree that results from replacing each reference with its definition, cut off
//! at a fixed depth. So the hash depends neither on the names of types nor on which types are shared, and
//! recursive types need no special case.

use xxhash_rust::xxh64::Xxh64;

use super::model::Schema;
use super::shape::{MAX_DEPTH, Shape, Types};

impl Schema {
    /// Returns a hash of the events' names, versions and shapes. Peers with equal fingerprints can read
    /// each other's packets. The hash is the same on every platform and in every release.
    #[must_use]
    pub fn fingerprint(&self) -> u64 {
        hash_events(self)
    }
}

fn hash_events(schema: &Schema) -> u64 {
    let types = &schema.types;
    let slots = types.entries().len() * MAX_DEPTH;
    let mut digests = Digests { types, known: vec![0; slots], is_known: vec![false; slots] };
    let mut hash = Xxh64::new(0);
    for event in &schema.events {
        put_text(&mut hash, &event.name);
        put_number(&mut hash, event.version.into());
        put_number(&mut hash, digests.of(&event.shape, MAX_DEPTH));
    }
    hash.digest()
}

/// Hashes shapes, and caches the hashes of named types.
struct Digests<'a> {
    types: &'a Types,
    /// The cached hash of each named type for each number of levels left, in rows of `MAX_DEPTH`. Without
    /// this cache, hashing shared and recursive types would take exponential time.
    known: Vec<u64>,
    is_known: Vec<bool>,
}

impl Digests<'_> {
    /// Returns the hash of the top `levels` levels of `shape`.
    fn of(&mut self, shape: &Shape, levels: usize) -> u64 {
        let Some(below) = levels.checked_sub(1) else { return 0 };
        if let Shape::Type(reference) = shape
            && let Some(entry) = self.types.definition(reference)
        {
            let slot = entry * MAX_DEPTH + below;
            if !self.is_known[slot] {
                self.known[slot] = self.of(&self.types.entries()[entry].shape, levels);
                self.is_known[slot] = true;
            }
            return self.known[slot];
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
