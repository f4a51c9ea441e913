//! Hashes encoded values without keeping their bytes.

use serde::Serialize;
use xxhash_rust::xxh64::Xxh64;

use super::encoder::Encoder;
use super::error::{Result, Step};
use super::limits::Limits;
use super::output::Output;
use crate::unhashed::ForChecksum;

pub type Digest = Encoder<ForChecksum<Xxh64>>;

pub fn digest() -> Digest {
    // Nothing is decoded from a hash, so it needs no limits.
    let limits = Limits { elements: usize::MAX, depth: usize::MAX, ..Limits::default() };
    Encoder::new(ForChecksum(Xxh64::new(0)), limits)
}

impl Digest {
    pub fn hash(&self) -> u64 {
        self.output.0.digest()
    }
}

impl Output for ForChecksum<Xxh64> {
    const IS_CHECKSUM: bool = true;

    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn put_unordered(&mut self, items: impl Iterator<Item: Serialize>) -> Result {
        let mut sum = 0_u64;
        for item in items {
            let mut part = digest();
            part.value(&item).map_err(|error| error.within(Step::Element))?;
            sum = sum.wrapping_add(part.hash());
        }
        self.0.update(&sum.to_le_bytes());
        Ok(())
    }
}
