//! The index is spread over the file. Each checkpoint, and the end mark, has a record
//! before it that links to a few earlier checkpoints, at distances that double.
//!
//! So a search reads a logarithmic number of records, a writer keeps at most 64 links, and any
//! checkpoint that survives a crash leads to all before it.

use serde::{Deserialize, Serialize};

/// No game counts this far, and below it no frame number can overflow.
pub const MAX_FRAME: u64 = 1 << 63;
pub const MAX_INDEX_BYTES: usize = 2048;
/// The body of the end mark, which is the offset of the last index.
pub const END_BYTES: usize = 8;

/// A place in a recording, from [`Reader::bookmark`](crate::inspect::Reader::bookmark).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bookmark {
    pub(super) frame: u64,
    pub(super) offset: u64,
    /// The offset of the checkpoint that ends here, if one does.
    pub(super) after_checkpoint: Option<u64>,
}

impl Bookmark {
    pub(super) fn new(frame: u64, offset: u64) -> Self {
        Self { frame, offset, after_checkpoint: None }
    }

    /// The number of the frame that is read next from this place.
    #[must_use]
    pub fn frame(&self) -> u64 {
        self.frame
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    /// The number of the next frame.
    pub frame: u64,
    /// The frame and the offset of earlier indexes, oldest first. The last is the one before this.
    links: Vec<(u64, u64)>,
}

impl Index {
    /// Reads the body of the record at `offset`. Links that lead only backwards cannot loop.
    pub fn parse(body: &[u8], offset: u64) -> Option<Self> {
        let index: Self = postcard::from_bytes(body).ok()?;
        let places = index.links.iter().copied().chain([(index.frame, offset)]);
        (places.is_sorted_by(|a, b| a.0 <= b.0 && a.1 < b.1) && index.frame <= MAX_FRAME)
            .then_some(index)
    }

    pub fn links(&self) -> impl Iterator<Item = Bookmark> {
        self.links.iter().map(|&(frame, offset)| Bookmark::new(frame, offset))
    }

    /// Turns the index of checkpoint `number`, counted from 1 and written at `offset`, into the next.
    pub fn link_back_to(&mut self, number: u64, offset: u64) {
        self.links.truncate(self.links.len() - number.trailing_zeros() as usize);
        self.links.push((self.frame, offset));
    }
}
