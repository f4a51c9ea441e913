//! A part of the text of the state at a checkpoint.

use event_core::inspect::State;
use event_core::{Checkpoint, Mismatch, RecordingError};

use super::frames::Frames;
use super::page::{Cell, PART_BYTES};
use crate::checkpoints::{self, Difference};

#[derive(Clone, Copy, PartialEq)]
pub struct Request {
    /// The checkpoint is the one at or before this frame.
    pub frame: u64,
    /// Where in the text the part starts.
    pub start: usize,
}

pub struct StatePage {
    /// The frame that each file's checkpoint comes before.
    pub frames: [Option<u64>; 2],
    pub cells: [Option<Cell>; 2],
    pub mismatch: Option<Mismatch>,
}

pub fn read(frames: &mut Frames, Request { frame, start }: Request) -> StatePage {
    let mut page = StatePage { frames: [None; 2], cells: [None, None], mismatch: None };
    let mut found = Vec::new();
    for (at, side) in frames.sides.iter_mut().enumerate() {
        page.cells[at] = Some(match side.seek_checkpoint(frame) {
            Ok(Some(checkpoint)) => {
                page.frames[at] = Some(checkpoint.frame);
                let cell = text(&checkpoint, start);
                found.push(checkpoint);
                cell.unwrap_or_else(Cell::error)
            }
            Ok(None) => Cell::error("no checkpoint comes at or before this frame"),
            Err(error) => Cell::error(error),
        });
    }
    if let [a, b] = &found[..]
        && a.frame == b.frame
        && let Ok(Some(Difference::Shared(found) | Difference::LoneField(found))) =
            checkpoints::compare([a, b])
    {
        page.mismatch = Some(found);
    }
    page
}

fn text(checkpoint: &Checkpoint, start: usize) -> Result<Cell, RecordingError> {
    Ok(Cell::part(format_args!("{:#}", State::of(checkpoint)?), start..start + PART_BYTES))
}
