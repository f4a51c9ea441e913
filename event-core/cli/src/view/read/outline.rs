//! What is known of a file so far.

use event_core::inspect::Bookmark;

use super::tally::Tally;

/// Roughly how much is read to get from a bookmark to any frame, until there are too many.
const BYTES_PER_BOOKMARK: usize = 64 << 10;
const MAX_BOOKMARKS: usize = 1 << 16;

pub struct Outline {
    pub tally: Tally,
    /// The frame after the last whole one.
    pub end: u64,
    pub is_complete: bool,
    /// One word for the first damage.
    pub damage: Option<&'static str>,
    /// Whether damage stands in the place of frame `end`.
    pub ends_in_damage: bool,
    bookmarks: Vec<Bookmark>,
    stride: usize,
    bytes_since_bookmark: usize,
}

impl Outline {
    pub fn new(tally: Tally, start: Bookmark) -> Self {
        Self {
            tally,
            end: start.frame(),
            is_complete: false,
            damage: None,
            ends_in_damage: false,
            bookmarks: vec![start],
            stride: BYTES_PER_BOOKMARK,
            bytes_since_bookmark: 0,
        }
    }

    /// The frame after the last one that can be chosen, which includes final damage.
    pub fn extent(&self) -> u64 {
        self.end.saturating_add(self.ends_in_damage.into())
    }

    /// Notes that reading `bytes` more has led to `place`.
    pub fn advance(&mut self, place: Bookmark, bytes: usize) {
        (self.end, self.ends_in_damage) = (place.frame(), false);
        self.bytes_since_bookmark += bytes;
        if self.bytes_since_bookmark < self.stride {
            return;
        }
        if self.bookmarks.len() == MAX_BOOKMARKS {
            self.bookmarks = self.bookmarks.iter().copied().step_by(2).collect();
            self.stride *= 2;
        }
        self.bookmarks.push(place);
        self.bytes_since_bookmark = 0;
    }

    /// The last bookmark at or before `frame`, or else the start.
    pub fn bookmark(&self, frame: u64) -> Bookmark {
        let later = self.bookmarks.partition_point(|bookmark| bookmark.frame() <= frame);
        self.bookmarks[later.saturating_sub(1)]
    }
}
