//! What is known of a file so far.

use event_core::inspect::Bookmark;

use super::tally::{Histogram, Mark};
use crate::kinds::Count;
use crate::watched::FileChange;

/// Roughly how much is read to get from a bookmark to any frame, until there are too many.
const BYTES_PER_BOOKMARK: usize = 64 << 10;
const MAX_BOOKMARKS: usize = 1 << 16;

pub struct FileOutline {
    pub tally: Histogram,
    /// The frame after the last whole one.
    pub end: u64,
    pub is_complete: bool,
    /// Whether the bytes end before the end mark. In a file that grows, that is no damage.
    pub is_cut: bool,
    pub has_grown: bool,
    pub change: Option<FileChange>,
    /// It rises whenever the scan ends, or the file is found to have changed.
    pub revision: u64,
    /// One word for the first damage, a cut aside.
    damage: Option<&'static str>,
    /// Whether that damage stands in the place of frame `end`.
    ends_in_damage: bool,
    /// The last frame, if its tick has not ended. It may yet, so the tally has no mark for it.
    unfinished: Option<u64>,
    /// Whether the file has just grown. A tick that has not ended is then only under way.
    is_lively: bool,
    bookmarks: Vec<Bookmark>,
    stride: usize,
    bytes_since_bookmark: usize,
}

impl FileOutline {
    pub fn new(tally: Histogram, start: Bookmark) -> Self {
        Self {
            tally,
            end: start.frame(),
            is_complete: false,
            is_cut: false,
            has_grown: false,
            change: None,
            revision: 0,
            unfinished: None,
            is_lively: false,
            damage: None,
            ends_in_damage: false,
            bookmarks: vec![start],
            stride: BYTES_PER_BOOKMARK,
            bytes_since_bookmark: 0,
        }
    }

    /// The frame after the last one that can be chosen, which includes final damage.
    pub fn extent(&self) -> u64 {
        let end = self.unfinished.filter(|_| self.is_lively).unwrap_or(self.end);
        end.saturating_add((self.ends_in_damage || self.is_truncated()).into())
    }

    pub fn damage(&self) -> Option<&'static str> {
        self.damage.or(self.is_truncated().then_some("truncated"))
    }

    fn is_truncated(&self) -> bool {
        self.is_cut && !self.has_grown
    }

    /// The marks that a longer file may take away, with their frames.
    pub fn unsettled_marks(&self) -> impl Iterator<Item = (u64, Mark)> {
        let unfinished =
            self.unfinished.filter(|_| !self.is_lively).map(|frame| (frame, Mark::Unfinished));
        unfinished.into_iter().chain(self.is_truncated().then_some((self.end, Mark::Damage)))
    }

    pub fn note_damage(&mut self, frame: u64, word: &'static str) {
        self.tally.mark(frame, Mark::Damage);
        self.ends_in_damage = true;
        self.damage.get_or_insert(word);
    }

    pub fn note_change(&mut self, change: Option<FileChange>) {
        self.revision += u64::from(self.change != change);
        self.change = change;
    }

    pub fn note_silence(&mut self) {
        self.revision += u64::from(self.is_lively && self.unfinished.is_some());
        self.is_lively = false;
    }

    pub fn complete(&mut self, is_cut: bool) {
        (self.is_complete, self.is_cut) = (true, is_cut);
        self.is_lively &= is_cut;
        self.revision += 1;
    }

    /// Before a file that has grown is read on. `counts` are those of the last frame.
    pub fn resume(&mut self, counts: &[Count]) {
        (self.is_complete, self.has_grown, self.is_lively) = (false, true, true);
        if let Some(frame) = self.unfinished.take() {
            self.end = frame;
            counts.iter().for_each(|it| self.tally.take_back(frame, it.kind, it.events));
        }
    }

    /// Notes that an entry has followed the last frame, so that is as it will stay.
    pub fn settle(&mut self) {
        if let Some(frame) = self.unfinished.take() {
            self.tally.mark(frame, Mark::Unfinished);
        }
    }

    /// It sets no bookmark, since the rest of the frame may follow.
    pub fn advance_unfinished(&mut self, frame: u64) {
        (self.end, self.unfinished) = (frame + 1, Some(frame));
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

#[cfg(test)]
mod tests {
    use event_core::Recorder;
    use event_core::inspect::Reader;

    use super::*;

    event_core::events!(<>);

    #[test]
    fn a_tick_that_is_under_way_shows_only_once_the_file_is_silent() {
        let file = Recorder::<Events, _>::new(Vec::new()).unwrap().finish().unwrap();
        let mut outline =
            FileOutline::new(Histogram::whole(0, 1), Reader::new(&file[..]).unwrap().bookmark());
        outline.resume(&[]);
        outline.advance_unfinished(7);
        outline.complete(true);
        assert_eq!((outline.extent(), outline.unsettled_marks().count()), (7, 0));
        outline.note_silence();
        assert_eq!((outline.extent(), outline.unsettled_marks().count()), (8, 1));
    }
}
