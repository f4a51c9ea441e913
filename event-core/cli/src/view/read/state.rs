//! Reads a part of the text of the game's state at a checkpoint.

use event_core::Mismatch;
use event_core::inspect::State;

use super::frames::Frames;
use super::page::{Cell, PART_BYTES};

#[derive(Clone, Copy, PartialEq)]
pub struct StateRequest {
    /// The state is taken from the last checkpoint at or before this frame.
    pub frame: u64,
    /// The byte offset, in the state's text, of the part to read.
    pub start: usize,
}

pub struct StatePage {
    /// For each file, the number of the frame right after the checkpoint whose state is shown, or `None` if
    /// no checkpoint was found.
    pub frames: [Option<u64>; 2],
    pub cells: [Option<Cell>; 2],
    pub mismatch: Option<Mismatch>,
}

pub fn read(frames: &mut Frames, StateRequest { frame, start }: StateRequest) -> StatePage {
    let mut page = StatePage { frames: [None; 2], cells: [None, None], mismatch: None };
    let mut states = Vec::new();
    for (at, side) in frames.sides.iter_mut().enumerate() {
        let opened = side.seek_checkpoint(frame).and_then(|checkpoint| {
            page.frames[at] = checkpoint.as_ref().map(|checkpoint| checkpoint.frame);
            checkpoint.as_ref().map(State::of).transpose()
        });
        page.cells[at] = Some(match &opened {
            Ok(Some(state)) => Cell::part(format_args!("{state:#}"), start..start + PART_BYTES),
            Ok(None) => Cell::error("no checkpoint comes at or before this frame"),
            Err(error) => Cell::error(error),
        });
        states.extend(opened.ok().flatten());
    }
    if let [a, b] = &states[..]
        && page.frames[0] == page.frames[1]
    {
        page.mismatch = a.first_shared_difference(b).or_else(|| a.first_difference(b));
    }
    page
}
