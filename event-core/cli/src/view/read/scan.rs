//! Reads a file from start to end to fill in its outline, and then on as it grows.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{mem, thread};

use anyhow::Result;
use event_core::RecordingError;
use event_core::inspect::{Bookmark, Entry, Reader};

use super::bytes::RecordingCursor;
use super::files::File;
use super::tally::Mark;
use crate::kinds::Count;
use crate::source::POLL;
use crate::view::threads;

/// Reading a frame with no events costs as much as this many bytes.
const FRAME_COST: usize = 64;
/// A running game is inside a tick much of the time. Only one that lasts this long is shown.
const STALL: Duration = Duration::from_millis(500);

pub fn start(file: Arc<File>) -> Result<()> {
    let reader = file.reader(file.scanned.clone(), Arc::default())?;
    let mut scan = Scan { settled: reader.bookmark(), reader, file, counts: Vec::new() };
    Ok(threads::spawn("scan", move || scan.run())?)
}

struct Scan {
    file: Arc<File>,
    reader: Reader<RecordingCursor>,
    /// Where to read on once the file has grown. What follows may have been incomplete.
    settled: Bookmark,
    /// Those of the last frame, which are taken back if its tick turns out to end.
    counts: Vec<Count>,
}

impl Scan {
    fn run(&mut self) {
        #[cfg(all(test, unix))]
        crate::view::tests::panics::panic_if_asked();
        self.read_all();
        let mut grew = Instant::now();
        // Once the viewer has let go of the file, this is its last owner.
        while Arc::strong_count(&self.file) > 1 {
            thread::sleep(POLL);
            let (longer, change) = self.file.bytes.news();
            let mut outline = self.file.outline();
            outline.note_change(change);
            if let Some(len) = longer.filter(|_| outline.is_cut) {
                outline.resume(&self.counts);
                drop(outline);
                self.file.bytes.reveal(len);
                // An error here shows in the read that follows.
                _ = self.reader.go_to(self.settled);
                self.read_all();
                grew = Instant::now();
            } else if grew.elapsed() >= STALL {
                outline.note_silence();
            }
        }
    }

    fn read_all(&mut self) {
        let is_cut = loop {
            let error = match self.read_until_damage() {
                Ok(()) => break false,
                Err(RecordingError::Truncated { .. }) => break true,
                Err(error) => error,
            };
            let is_corrupt = matches!(error, RecordingError::Corrupt { .. });
            let word = if is_corrupt { "corrupt" } else { "partly unreadable" };
            self.file.outline().note_damage(self.reader.frames(), word);
            // The index that leads past damage is at the end.
            self.file.bytes.wait_until_whole();
            let Some(checkpoint) = next_checkpoint(&mut self.reader) else { break false };
            self.file.outline().advance(checkpoint, 0);
            self.settled = checkpoint;
        };
        self.file.outline().complete(is_cut);
    }

    fn read_until_damage(&mut self) -> Result<(), RecordingError> {
        let mut bytes = 0;
        loop {
            let before = self.reader.bookmark();
            let Some(entry) = self.reader.next_entry()? else { return Ok(()) };
            // Counting variants takes time, so it comes before the lock.
            let counted = self.file.count(&self.reader, &mut self.counts);
            let (frame, mut outline) =
                (self.reader.frames().saturating_sub(1), self.file.outline());
            outline.settle();
            self.settled = before;
            for count in &self.counts {
                outline.tally.add(frame, count.kind, count.events);
            }
            match (entry, counted) {
                (Entry::Checkpoint { frame, bytes: state, .. }, _) => {
                    outline.tally.mark(frame, Mark::Checkpoint);
                    (bytes, self.settled) = (bytes + state, self.reader.bookmark());
                    // A bookmark here would hide the checkpoint from a reader of its frame.
                    continue;
                }
                (Entry::Frame { is_unfinished: true, .. }, _) => {
                    outline.advance_unfinished(frame);
                    continue;
                }
                (Entry::Refused { .. }, _) => outline.tally.mark(frame, Mark::Refused),
                (_, None) => outline.tally.mark(frame, Mark::Damage),
                (_, Some(payload)) => bytes += payload,
            }
            self.settled = self.reader.bookmark();
            outline.advance(self.settled, mem::take(&mut bytes) + FRAME_COST);
        }
    }
}

/// Moves from damage to the first checkpoint after it, which is the lowest frame that a seek can
/// get past the damage to.
fn next_checkpoint(reader: &mut Reader<RecordingCursor>) -> Option<Bookmark> {
    let damage = reader.bookmark();
    let mut get_past = |frame| {
        _ = reader.go_to(damage).and_then(|()| reader.seek_frame(frame));
        Some(reader.bookmark()).filter(|place| place.frame() > damage.frame())
    };
    let (mut low, mut high) = (damage.frame(), get_past(u64::MAX)?.frame());
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if get_past(middle).is_some() { &mut high } else { &mut low }) = middle;
    }
    get_past(high)
}
