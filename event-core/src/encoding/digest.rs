//! Hashes encoded values without keeping their bytes.

use core::mem;

use xxhash_rust::xxh64::Xxh64;

use super::encoder::Encoder;
use super::limits::Limits;
use super::output::Output;
use crate::unhashed::ForChecksum;

/// An encoder that feeds its bytes to a hash, to compute a checksum.
pub type Digest = Encoder<ForChecksum<Xxh64>>;

pub fn digest() -> Digest {
    // Nothing is decoded from a hash, so it needs no limits.
    let limits = Limits { elements: usize::MAX, depth: usize::MAX, ..Limits::FOR_RECORDINGS };
    Encoder::for_comparison(ForChecksum(Xxh64::new(0)), limits)
}

impl Digest {
    pub fn hash(&self) -> u64 {
        self.output.0.digest()
    }
}

/// The running sum of the hashes of an unordered collection's items. Each item is hashed separately and
/// the hashes are added, because a sum does not depend on the order of the items.
#[derive(Default)]
pub struct ItemSum {
    sum: u64,
    /// The hasher with everything that came before the collection. It is set aside until the collection
    /// ends.
    outer: Xxh64,
}

impl Output for ForChecksum<Xxh64> {
    const IS_CHECKSUM: bool = true;

    type Unordered = ItemSum;

    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn begin_unordered(&mut self) -> ItemSum {
        ItemSum { sum: 0, outer: mem::replace(&mut self.0, Xxh64::new(0)) }
    }

    fn end_item(&mut self, items: &mut ItemSum) {
        items.sum = items.sum.wrapping_add(self.0.digest());
        self.0.reset(0);
    }

    fn end_unordered(&mut self, items: ItemSum) {
        self.0 = items.outer;
        self.0.update(&items.sum.to_le_bytes());
    }
}
