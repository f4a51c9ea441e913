//! The scan thread, which reads a file from start to end to fill in its outline, and then keeps reading
//! as the file grows.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{mem, thread};

use anyhow::Result;
use event_core::RecordingError;
use event_core::inspect::{Bookmark, Entry, Reader};

use super::bytes::RecordingCursor;
use super::files::File;
use super::histogram::Mark;
use crate::kinds::Count;
use crate::source::POLL;
use crate::view::threads;

/// The fixed cost of reading a frame, expressed in bytes. Bookmarks (saved places to seek to) are spaced by
/// bytes read. This is added to each frame's size, so that a long run of empty frames gets bookmarks too.
const FRAME_COST: usize = 64;
/// How long a file must stop growing before a last frame whose tick has not ended is shown as unfinished. A
/// running game is in the middle of a tick much of the time, and that should not look like a crash.
const STALL: Duration = Duration::from_millis(500);

pub fn start(file: Arc<File>) -> Result<()> {
    let reader = file.reader(file.scanned.clone(), Arc::default())?;
    let mut scan = Scan { resume_from: reader.bookmark(), reader, file, counts: Vec::new() };
    Ok(threads::spawn("scan", move || scan.run())?)
}

struct Scan {
    file: Arc<File>,
    reader: Reader<RecordingCursor>,
    /// The position from which to continue once the file has grown. Whatever follows it may have been
    /// incomplete when it was read.
    resume_from: Bookmark,
    /// The event counts of the last frame that was read. If that frame is unfinished and the file
    /// grows, they are subtracted from the histogram, since the frame is read again.
    counts: Vec<Count>,
}

impl Scan {
    fn run(&mut self) {
        #[cfg(all(test, unix))]
        crate::view::tests::panics::panic_if_asked();
        self.read_all();
        let mut grew = Instant::now();
        // Stop once this thread is the file's only owner, which means that the viewer has dropped it.
        while Arc::strong_count(&self.file) > 1 {
            thread::sleep(POLL);
            let (longer, change) = self.file.bytes.poll_file();
            let mut outline = self.file.outline();
            outline.note_change(change);
            if let Some(len) = longer.filter(|_| outline.is_cut) {
                outline.resume(&self.counts);
                drop(outline);
                self.file.bytes.set_visible_len(len);
                // An error from this seek can be ignored, since the read that follows reports it.
                _ = self.reader.go_to(self.resume_from);
                self.read_all();
                grew = Instant::now();
            } else if grew.elapsed() >= STALL {
                outline.note_idle();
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
            // Finding a checkpoint beyond the damage needs the index of checkpoints at the end of the
            // recording. So if the file is a pipe, wait until it has delivered everything.
            self.file.bytes.wait_until_whole();
            let Some(checkpoint) = next_checkpoint(&mut self.reader) else { break false };
            self.file.outline().advance(checkpoint, 0);
            self.resume_from = checkpoint;
        };
        self.file.outline().complete(is_cut);
    }

    fn read_until_damage(&mut self) -> Result<(), RecordingError> {
        let mut bytes = 0;
        loop {
            let before = self.reader.bookmark();
            let Some(entry) = self.reader.next_entry()? else { return Ok(()) };
            // Count the frame's events before calling `outline()`, which takes a lock that the main thread
            // needs to draw. Counting is slow for an enum, since each event is decoded to find its variant.
            let counted = self.file.count(&self.reader, &mut self.counts);
            let frame = self.reader.frames().saturating_sub(1);
            let mut outline = self.file.outline();
            outline.finalize_last_frame();
            self.resume_from = before;
            for count in &self.counts {
                outline.histogram.add(frame, count.kind, count.events);
            }
            match (entry, counted) {
                (Entry::Checkpoint { frame, bytes: state, .. }, _) => {
                    outline.histogram.mark(frame, Mark::Checkpoint);
                    bytes += state;
                    self.resume_from = self.reader.bookmark();
                    // Skip `outline.advance`, which might keep this place as a bookmark to seek to. A
                    // reader that started here, right after the checkpoint, would load the next frame
                    // without its checkpoint.
                    continue;
                }
                (Entry::Frame { is_unfinished: true, .. }, _) => {
                    outline.advance_unfinished(frame);
                    continue;
                }
                (Entry::Refused { .. }, _) => outline.histogram.mark(frame, Mark::Refused),
                (_, None) => outline.histogram.mark(frame, Mark::Damage),
                (_, Some(payload)) => bytes += payload,
            }
            self.resume_from = self.reader.bookmark();
            outline.advance(self.resume_from, mem::take(&mut bytes) + FRAME_COST);
        }
    }
}

/// Moves a reader that has stopped at damage to the first checkpoint after the damage, and returns that
/// position. A seek gets past the damage only if its target is at or after such a checkpoint, so a
/// binary search over target frames finds the first one.
fn next_checkpoint(reader: &mut Reader<RecordingCursor>) -> Option<Bookmark> {
    let damage = reader.bookmark();
    let mut get_past = |frame| {
        _ = reader.go_to(damage).and_then(|()| reader.seek_frame(frame));
        Some(reader.bookmark()).filter(|place| place.frame() > damage.frame())
    };
    let (mut low, mut high) = (damage.frame(), get_past(u64::MAX)?.frame());
    while high - low > 1 {
        let middle = low.midpoint(high);
        if get_past(middle).is_some() {
            high = middle;
        } else {
            low = middle;
        }
    }
    get_past(high)
}
