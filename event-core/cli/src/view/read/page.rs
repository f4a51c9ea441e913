//! Reads a *page*: the text of a range of rows in one frame's list of events, with a summary of that
//! frame.

use std::fmt::Display;
use std::ops::Range;

use event_core::Mismatch;

use super::frames::{Frames, RowGroup};
use super::side::Content;
use super::text::{LINE_BYTES, excerpt, line};
use super::worker::Control;

/// How many bytes of text are loaded at a time when an event or a state fills the screen.
pub const PART_BYTES: usize = 32 << 10;

#[derive(Clone, PartialEq)]
pub struct PageRequest {
    pub frame: u64,
    pub hidden: Vec<bool>,
    pub rows: Range<usize>,
    /// Set if the user has opened an event to fill the screen. It holds that event's row, and the byte
    /// offset in the event's text from which to load.
    pub opened: Option<(usize, usize)>,
    /// The value of the change counter `Files::revision`. It only makes this request differ from earlier
    /// ones, so that the frame is read again after a file has grown or changed.
    pub revision: u64,
}

/// The requested rows of one frame's events, and a summary of the whole frame.
pub struct Page {
    pub contents: Vec<Content>,
    pub has_checkpoint: bool,
    pub is_from_runner: bool,
    pub is_comparable: bool,
    pub mismatch: Option<Mismatch>,
    /// For each type and variant, the number of its events in each of the two files, including hidden
    /// events.
    pub counts: Vec<[usize; 2]>,
    /// How many of the frame's events are inputs, not counting those that the user has hidden. With two
    /// files, it is the larger of their two numbers.
    pub inputs: usize,
    /// The number of rows in the whole frame. `rows` holds only those that were requested.
    pub len: usize,
    pub rows: Vec<EventRow>,
}

/// One row in the list of events, with a cell for each file that has an event there.
pub struct EventRow {
    pub kind: usize,
    /// The event's index among all events of its type in the frame, such as the 2 in `Damage[2]`.
    pub index: usize,
    pub cells: [Option<Cell>; 2],
    pub is_input: [bool; 2],
}

/// A part of the text of an event or a state, or the error from reading it.
#[derive(PartialEq)]
pub struct Cell {
    pub text: String,
    pub has_more: bool,
    pub is_error: bool,
}

impl Cell {
    pub fn part(text: impl Display, bytes: Range<usize>) -> Self {
        let (text, has_more) = excerpt(text, bytes);
        Self { text, has_more, is_error: false }
    }

    pub fn error(error: impl Display) -> Self {
        Self { text: line(error), has_more: false, is_error: true }
    }
}

pub fn read(frames: &mut Frames, request: &PageRequest) -> Page {
    frames.load(request.frame);
    let mut counts = vec![[0; 2]; request.hidden.len()];
    for (at, side) in frames.sides.iter().enumerate() {
        side.count(|kind, events| counts[kind][at] += events);
    }
    let groups = frames.groups(&request.hidden);
    let mut rows = Vec::new();
    groups.iter().for_each(|group| add_rows(group, request, &frames.control, &mut rows));
    let inputs = |side: usize| {
        let lanes = groups.iter().filter_map(|group| group.lanes[side]).filter(|it| it.is_input);
        lanes.map(|lane| lane.len()).fold(0, usize::saturating_add)
    };
    let contents: Vec<_> = frames.sides.iter().map(|side| side.checked_content()).collect();
    let difference = frames.difference();
    Page {
        is_comparable: difference.is_ok() && !contents.contains(&Content::NotStarted),
        contents,
        has_checkpoint: frames.sides.iter().any(|side| side.has_checkpoint),
        is_from_runner: frames.sides.iter().any(|side| side.inputs().is_some()),
        mismatch: difference.unwrap_or(None),
        counts,
        inputs: inputs(0).max(inputs(1)),
        len: groups.last().map_or(0, |group| group.rows.end),
        rows,
    }
}

fn add_rows(group: &RowGroup<'_>, request: &PageRequest, job: &Control, rows: &mut Vec<EventRow>) {
    let wanted = request.rows.start.max(group.rows.start)..request.rows.end.min(group.rows.end);
    let skipped = wanted.start - group.rows.start;
    let mut sides = group.lanes.map(|lane| {
        let events = lane.into_iter().flat_map(|lane| lane.events()).enumerate();
        (events.take_while(|_| !job.is_cancelled()))
            .skip_while(move |(at, event)| *at < skipped && event.value.is_ok())
    });
    let is_input = group.lanes.map(|lane| lane.is_some_and(|lane| lane.is_input));
    for row in wanted {
        let bytes = match request.opened {
            Some((opened, start)) if opened == row => start..start + PART_BYTES,
            _ => 0..LINE_BYTES,
        };
        let events = sides.each_mut().map(|events| Some(events.next()?.1));
        let first = events.iter().flatten().next();
        let (kind, index) =
            first.map_or((group.kind, row - group.rows.start), |it| (it.kind, it.index));
        let cells = events.map(|event| {
            Some(event?.value.map_or_else(Cell::error, |value| Cell::part(value, bytes.clone())))
        });
        rows.push(EventRow { kind, index, cells, is_input });
    }
}
