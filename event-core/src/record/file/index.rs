//! The index is spread over the file. Each checkpoint, and the end mark, has a record
//! before it that links to a few earlier checkpoints, at distances that double.
//!
//! So a search reads a logarithmic number of records, a writer keeps at most 64 links, and any
//! checkpoint that survives a crash leads to all before it.
//!
//! A file that was cut and written anew can still end in the index of the recording that it held before,
//! if the writer of that finished late. So the last index has *landmarks*: the checksums of a few records
//! from all over the file. A search trusts it only if the file still has them.

use serde::{Deserialize, Serialize};

use super::framing::{Format, Position};

/// No game counts this far, and below it no frame number can overflow.
pub const MAX_FRAME: u64 = 1 << 63;
pub const MAX_INDEX_BYTES: usize = 4096;

/// The length of the end mark's body, which is the position of the last index.
pub fn end_bytes(format: Format) -> usize {
    if format >= Format::Four { 12 } else { 8 }
}

/// A place in a recording, from [`Reader::bookmark`](crate::inspect::Reader::bookmark).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bookmark {
    pub(super) frame: u64,
    pub(super) position: Position,
    /// The position of the checkpoint that ends here, if one does.
    pub(super) after_checkpoint: Option<Position>,
}

impl Bookmark {
    pub(super) fn new(frame: u64, position: Position) -> Self {
        Self { frame, position, after_checkpoint: None }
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
    /// The frame and the position of earlier indexes, oldest first. The last is the one before this.
    links: Vec<(u64, Position)>,
    /// The offset and the checksum of each. Only the index before the end mark has any.
    pub landmarks: Vec<(u64, u32)>,
}

impl Index {
    /// Reads the body of the record at `offset`. Links that lead only backwards cannot loop.
    pub fn parse(format: Format, body: &[u8], offset: u64) -> Option<Self> {
        let index = if format >= Format::Four {
            postcard::from_bytes(body).ok()?
        } else {
            let (frame, links): (u64, Vec<(u64, u64)>) = postcard::from_bytes(body).ok()?;
            let unchained = |(frame, offset)| (frame, Position { offset, chain: 0 });
            Self { frame, links: links.into_iter().map(unchained).collect(), landmarks: Vec::new() }
        };
        let links = index.links.iter().map(|&(frame, position)| (frame, position.offset));
        let is_valid =
            links.chain([(index.frame, offset)]).is_sorted_by(|a, b| a.0 <= b.0 && a.1 < b.1)
                && index.landmarks.iter().all(|&(landmark, _)| landmark < offset)
                && index.frame <= MAX_FRAME;
        is_valid.then_some(index)
    }

    pub fn links(&self) -> impl Iterator<Item = Bookmark> {
        self.links.iter().map(|&(frame, position)| Bookmark::new(frame, position))
    }

    /// Turns the index of checkpoint `number`, counted from 1 and written at `position`, into the next.
    pub fn link_back_to(&mut self, number: u64, position: Position) {
        self.links.truncate(self.links.len() - number.trailing_zeros() as usize);
        self.links.push((self.frame, position));
    }
}
