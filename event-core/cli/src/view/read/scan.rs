//! Reads a file once from start to end, to fill in its outline.

use std::sync::Arc;
use std::thread;

use anyhow::Result;
use event_core::RecordingError;
use event_core::inspect::{Bookmark, Entry, Reader};

use super::bytes::Cursor;
use super::files::File;
use super::tally::Mark;

/// Reading a frame with no events costs as much as this many bytes.
const FRAME_COST: usize = 64;

pub fn start(file: Arc<File>) -> Result<()> {
    let mut reader = file.reader(file.scanned.clone(), Arc::default())?;
    thread::spawn(move || {
        while let Err(error) = scan(&file, &mut reader) {
            note_damage(&file, reader.frames(), &error);
            // The index that leads past damage is at the end.
            file.bytes.wait_until_whole();
            let Some(checkpoint) = next_checkpoint(&mut reader) else { break };
            file.outline().advance(checkpoint, 0);
        }
        file.outline().is_complete = true;
    });
    Ok(())
}

fn scan(file: &File, reader: &mut Reader<Cursor>) -> Result<(), RecordingError> {
    let mut bytes = 0;
    while let Some(entry) = reader.next_entry()? {
        let (blocks, mut outline) = (reader.blocks(), file.outline());
        match (entry, blocks) {
            (Entry::Checkpoint { frame, bytes: state, .. }, _) => {
                outline.tally.mark(frame, Mark::Checkpoint);
                bytes += state;
                // A bookmark here would hide the checkpoint from a reader of its frame.
                continue;
            }
            (Entry::Refused { frame, .. }, _) => outline.tally.mark(frame, Mark::Refused),
            (_, Err(_)) => outline.tally.mark(reader.frames() - 1, Mark::Damage),
            (_, Ok(blocks)) => {
                for block in blocks {
                    outline.tally.add(
                        reader.frames() - 1,
                        file.kinds[block.index()],
                        block.count(),
                    );
                    bytes += block.bytes();
                }
            }
        }
        outline.advance(reader.bookmark(), std::mem::take(&mut bytes) + FRAME_COST);
    }
    Ok(())
}

fn note_damage(file: &File, frame: u64, error: &RecordingError) {
    let mut outline = file.outline();
    outline.tally.mark(frame, Mark::Damage);
    outline.ends_in_damage = true;
    outline.damage.get_or_insert(match error {
        RecordingError::Truncated { .. } => "truncated",
        RecordingError::Corrupt { .. } => "corrupt",
        _ => "partly unreadable",
    });
}

/// Moves from damage to the first checkpoint after it, which is the lowest frame that a seek can
/// get past the damage to.
fn next_checkpoint(reader: &mut Reader<Cursor>) -> Option<Bookmark> {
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
