//! The text of some rows of one frame.

use std::ops::Range;

use event_core::Mismatch;

use super::frames::{Content, Frames};
use super::text::{LINE_BYTES, excerpt, line};

/// How much of an opened event is held at a time.
pub const PART_BYTES: usize = 32 << 10;

#[derive(Clone, PartialEq)]
pub struct Request {
    pub frame: u64,
    pub hidden: Vec<bool>,
    pub rows: Range<usize>,
    /// The row of an opened event, and where in its text the part on view starts.
    pub opened: Option<(usize, usize)>,
}

pub struct Page {
    pub contents: Vec<Content>,
    pub has_checkpoint: bool,
    pub is_comparable: bool,
    pub mismatch: Option<Mismatch>,
    /// The events of each kind on each side, hidden or not.
    pub counts: Vec<[usize; 2]>,
    /// How many rows the frame has.
    pub len: usize,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub kind: usize,
    /// The place among the frame's events of its kind.
    pub index: usize,
    pub cells: [Option<Cell>; 2],
}

#[derive(PartialEq)]
pub struct Cell {
    pub text: String,
    pub has_more: bool,
    pub is_error: bool,
}

pub fn read(frames: &mut Frames, request: &Request) -> Page {
    frames.load(request.frame);
    let mut counts = vec![[0; 2]; request.hidden.len()];
    for (at, side) in frames.sides.iter().enumerate() {
        side.blocks().for_each(|(kind, block)| counts[kind][at] = block.count());
    }
    let (groups, mut rows) = (frames.groups(&request.hidden), Vec::new());
    for group in &groups {
        let wanted = request.rows.start.max(group.rows.start)..request.rows.end.min(group.rows.end);
        let skipped = wanted.start - group.rows.start;
        let mut sides = group.blocks.map(|block| {
            let events = block.into_iter().flat_map(|block| block.events()).enumerate();
            (events.take_while(|_| !frames.control.is_cancelled()))
                .skip_while(move |(index, event)| *index < skipped && event.is_ok())
        });
        for row in wanted {
            let bytes = match request.opened {
                Some((opened, start)) if opened == row => start..start + PART_BYTES,
                _ => 0..LINE_BYTES,
            };
            let cells = sides.each_mut().map(|events| {
                let event = events.next()?.1;
                let (text, has_more) = match &event {
                    Ok(value) => excerpt(value, bytes.clone()),
                    Err(error) => (line(error), false),
                };
                Some(Cell { text, has_more, is_error: event.is_err() })
            });
            rows.push(Row { kind: group.kind, index: row - group.rows.start, cells });
        }
    }
    let contents: Vec<_> = frames.sides.iter().map(|side| side.checked_content()).collect();
    let difference = frames.difference();
    Page {
        is_comparable: difference.is_ok() && !contents.contains(&Content::NotStarted),
        contents,
        has_checkpoint: frames.sides.iter().any(|side| side.has_checkpoint),
        mismatch: difference.unwrap_or(None),
        counts,
        len: groups.last().map_or(0, |group| group.rows.end),
        rows,
    }
}
