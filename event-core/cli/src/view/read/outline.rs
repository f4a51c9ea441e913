//! What the scan thread has learned about one file so far.

use event_core::inspect::Bookmark;

use super::histogram::{Histogram, Mark};
use crate::kinds::Count;
use crate::watched::FileChange;

/// The initial distance between bookmarks, the saved places in the file from which a reader can start. It
/// is roughly the most that a seek to any frame has to read. The distance doubles each time that the number
/// of bookmarks reaches `MAX_BOOKMARKS`.
const BYTES_PER_BOOKMARK: usize = 64 << 10;
const MAX_BOOKMARKS: usize = 1 << 16;

pub struct FileOutline {
    pub histogram: Histogram,
    /// One more than the number of the last frame that the scan thread has read.
    pub end: u64,
    /// Whether the scan thread has read as far as it can, until the file grows.
    pub is_complete: bool,
    /// Whether the bytes stop before the recording's end mark. That counts as damage only if the file
    /// has not been seen to grow, since a running game has not written its end mark yet.
    pub is_cut: bool,
    pub has_grown: bool,
    pub change: Option<FileChange>,
    /// A counter that tells the viewer to read the frame on display again. It increases whenever the scan
    /// thread has read as far as it can, the file is found to be deleted, replaced or overwritten, or an
    /// unfinished last frame stops being hidden.
    pub revision: u64,
    /// A label for the first damage that was found, such as "corrupt". A file that is only truncated
    /// has none.
    damage: Option<&'static str>,
    /// Whether the scan thread stopped at damage that it could not skip. The viewer shows that damage as if
    /// it were frame number `end`.
    ends_in_damage: bool,
    /// The number of the last frame, if its tick has not ended. The game may still be running that
    /// tick, so the frame is not yet marked as unfinished in the histogram.
    unfinished: Option<u64>,
    /// Whether the file grew a moment ago. If so, an unfinished last frame is taken to be a tick that
    /// is still running, and is not shown.
    grew_recently: bool,
    bookmarks: Vec<Bookmark>,
    /// The current distance, in bytes, between the places that are saved in `bookmarks`.
    stride: usize,
    bytes_since_bookmark: usize,
}

impl FileOutline {
    pub fn new(histogram: Histogram, start: Bookmark) -> Self {
        Self {
            histogram,
            end: start.frame(),
            is_complete: false,
            is_cut: false,
            has_grown: false,
            change: None,
            revision: 0,
            unfinished: None,
            grew_recently: false,
            damage: None,
            ends_in_damage: false,
            bookmarks: vec![start],
            stride: BYTES_PER_BOOKMARK,
            bytes_since_bookmark: 0,
        }
    }

    /// Returns one more than the number of the last frame that the user can go to. Damage at the end of the
    /// file counts as an extra frame, so that its error can be viewed.
    pub fn extent(&self) -> u64 {
        let end = self.unfinished.filter(|_| self.grew_recently).unwrap_or(self.end);
        end.saturating_add((self.ends_in_damage || self.is_truncated()).into())
    }

    pub fn damage(&self) -> Option<&'static str> {
        self.damage.or(self.is_truncated().then_some("truncated"))
    }

    fn is_truncated(&self) -> bool {
        self.is_cut && !self.has_grown
    }

    /// Returns the timeline marks that may disappear if the file grows, each with its frame: one for an
    /// unfinished last frame, and one for a truncated end.
    pub fn provisional_marks(&self) -> impl Iterator<Item = (u64, Mark)> {
        let unfinished =
            self.unfinished.filter(|_| !self.grew_recently).map(|frame| (frame, Mark::Unfinished));
        unfinished.into_iter().chain(self.is_truncated().then_some((self.end, Mark::Damage)))
    }

    pub fn note_damage(&mut self, frame: u64, word: &'static str) {
        self.histogram.mark(frame, Mark::Damage);
        self.ends_in_damage = true;
        self.damage.get_or_insert(word);
    }

    pub fn note_change(&mut self, change: Option<FileChange>) {
        self.revision += u64::from(self.change != change);
        self.change = change;
    }

    /// Records that the file has not grown for a while. If the last frame's tick has not ended, that frame
    /// is no longer hidden as still running, and is shown as unfinished.
    pub fn note_idle(&mut self) {
        self.revision += u64::from(self.grew_recently && self.unfinished.is_some());
        self.grew_recently = false;
    }

    pub fn complete(&mut self, is_cut: bool) {
        (self.is_complete, self.is_cut) = (true, is_cut);
        self.grew_recently &= is_cut;
        self.revision += 1;
    }

    /// Prepares for the scan to continue in a file that has grown. An unfinished last frame will be
    /// read again, so its events, which `counts` holds, are subtracted from the histogram.
    pub fn resume(&mut self, counts: &[Count]) {
        (self.is_complete, self.has_grown, self.grew_recently) = (false, true, true);
        if let Some(frame) = self.unfinished.take() {
            self.end = frame;
            counts.iter().for_each(|it| self.histogram.take_back(frame, it.kind, it.events));
        }
    }

    /// Records that the file has another frame or checkpoint after the frame that was read last. If that
    /// frame was unfinished, it can now never be completed, so it is marked as unfinished in the histogram
    /// for good.
    pub fn finalize_last_frame(&mut self) {
        if let Some(frame) = self.unfinished.take() {
            self.histogram.mark(frame, Mark::Unfinished);
        }
    }

    /// Records that the scan thread has read `frame`, whose tick has not ended. Unlike `advance`, this
    /// never saves a bookmark after the frame, since the rest of the frame may still be written.
    pub fn advance_unfinished(&mut self, frame: u64) {
        (self.end, self.unfinished) = (frame + 1, Some(frame));
    }

    /// Records that the scan thread has read about `bytes` more bytes and has reached `place`. If the
    /// previous bookmark is far enough behind, `place` is saved as a bookmark from which later seeks can
    /// start.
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

    /// Returns the last bookmark at or before `frame`, or the start of the file if there is none.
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
        assert_eq!((outline.extent(), outline.provisional_marks().count()), (7, 0));
        outline.note_idle();
        assert_eq!((outline.extent(), outline.provisional_marks().count()), (8, 1));
    }
}
