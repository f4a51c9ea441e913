//! Hashes encoded values without keeping their bytes.

use xxhash_rust::xxh64::Xxh64;

use super::encoder::Encoder;
use super::limits::Limits;
use super::output::Output;

pub type Digest = Encoder<Xxh64>;

pub fn digest() -> Digest {
    // Nothing is decoded from a hash, so it needs no limits.
    let limits = Limits { elements: usize::MAX, depth: usize::MAX, ..Limits::default() };
    Encoder::new(Xxh64::new(0), limits)
}

impl Output for Xxh64 {
    // The sign and the payload of a NaN differ between platforms.
    const HAS_ONE_NAN: bool = true;

    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self.update(bytes);
    }
}
