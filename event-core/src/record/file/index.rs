//! The index that lets a reader find a checkpoint without reading the whole file.
//!
//! The index is spread over the file. Before each checkpoint, and before the end mark, is an index record
//! that links to a few earlier checkpoints, at distances that double. So a search reads a logarithmic number
//! of records, a writer keeps at most 64 links, and any checkpoint that survives a crash leads to all earlier
//! ones.
//!
//! A file that was truncated and written again can still end with the index of the recording that it held
//! before, if the old writer finished late. So the last index has *landmarks*: the offsets and checksums of a
//! few records from all over the file. A search trusts that index only if the file still has those checksums
//! at those offsets.

use serde::{Deserialize, Serialize};

use super::framing::{Format, Position};

/// The highest frame number that a header or an index may hold. No real game counts this far, and counting on
/// from here cannot overflow a `u64` in practice.
pub const MAX_FRAME: u64 = 1 << 63;
pub const MAX_INDEX_BYTES: usize = 4096;

/// Returns the length of the end mark's body, which holds the position of the last index.
pub fn end_bytes(format: Format) -> usize {
    if format >= Format::Four { 12 } else { 8 }
}

/// A place in a recording, from [`Reader::bookmark`](crate::inspect::Reader::bookmark).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bookmark {
    pub(super) frame: u64,
    pub(super) position: Position,
    /// If a checkpoint comes directly before this place, the position where that checkpoint starts.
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

/// The body of an index record, which comes before each checkpoint and before the end mark.
#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    /// The number of the next frame.
    pub frame: u64,
    /// The frame numbers and positions of some earlier indexes, oldest first. The last link leads to the
    /// index directly before this one.
    links: Vec<(u64, Position)>,
    /// The offsets and checksums of a few frame records, by which a reader checks that this index belongs to
    /// the rest of the file. Only the index before the end mark has any.
    pub landmarks: Vec<(u64, u32)>,
}

impl Index {
    /// Parses the body of the index record at `offset`, or returns `None` if it is not valid. Every link to
    /// another index must lead backwards in the file, so that a search cannot loop.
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

    /// Turns this index into the next one, after it was written at `position` for checkpoint `number`
    /// (counted from 1). It adds a link to the index just written, and drops some recent links, so that the
    /// remaining links lead back by distances that double.
    pub fn link_back_to(&mut self, number: u64, position: Position) {
        self.links.truncate(self.links.len() - number.trailing_zeros() as usize);
        self.links.push((self.frame, position));
    }
}
