//! Hashes encoded values without keeping their bytes.

use serde::Serialize;
use xxhash_rust::xxh64::Xxh64;

use super::encoder::Encoder;
use super::error::{Result, Step};
use super::limits::Limits;
use super::output::Output;

pub type Digest = Encoder<Xxh64>;

pub fn digest() -> Digest {
    // Nothing is decoded from a hash, so it needs no limits.
    let limits = Limits { elements: usize::MAX, depth: usize::MAX, ..Limits::default() };
    Encoder::new(Xxh64::new(0), limits)
}

impl Output for Xxh64 {
    const IS_CHECKSUM: bool = true;

    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self.update(bytes);
    }

    fn put_unordered(&mut self, items: impl Iterator<Item: Serialize>) -> Result {
        let mut sum = 0_u64;
        for item in items {
            let mut hash = digest();
            hash.value(&item).map_err(|error| error.within(Step::Element))?;
            sum = sum.wrapping_add(hash.output.digest());
        }
        self.update(&sum.to_le_bytes());
        Ok(())
    }
}
