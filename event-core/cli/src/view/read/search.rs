//! Searches forwards or backwards for the nearest text match, event type, checkpoint, damage or
//! difference.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use event_core::Mismatch;

use super::frames::{Frames, first_row};
use super::histogram::Mark;
use super::side::Content;
use super::text::Needle;

#[derive(Clone, PartialEq)]
pub enum Target {
    Text(Needle),
    Kind(usize),
    Checkpoint,
    /// A frame that is damaged, that the recorder refused, or whose tick never ended.
    Damage,
    Difference,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Forwards,
    Backwards,
    /// Forwards, but unlike `Forwards` it also accepts a match at the starting position.
    FromHere,
}

/// A position in the recordings: a frame, and a row in that frame's list of events.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Place {
    pub frame: u64,
    pub row: usize,
    /// The byte offset of a search match in the row's text, or 0 if there is none.
    pub offset: usize,
    /// Whether this position is after the last frame of every file. A search can end there, at a final
    /// checkpoint that no frame follows.
    pub is_past_end: bool,
}

#[derive(Clone, PartialEq)]
pub struct SearchRequest {
    pub target: Target,
    pub direction: Direction,
    pub from: Place,
    pub hidden: Vec<bool>,
}

impl SearchRequest {
    pub fn run(&self, frames: &mut Frames) -> Option<Place> {
        let mut buffer = String::new();
        if self.direction != Direction::Backwards {
            return self.in_range(frames, self.from.frame..u64::MAX, &mut buffer);
        }
        // A recording can only be read forwards. So search the stretch from the previous bookmark up to
        // here, then the stretch before that one, and so on.
        let mut end = self.from.frame.saturating_add(1);
        while !frames.control.is_cancelled() {
            let last = end.checked_sub(1)?;
            let starts = frames.sides.iter().map(|side| side.file.outline().bookmark(last).frame());
            let start = starts.filter(|&start| start < end).max()?;
            if let found @ Some(_) = self.in_range(frames, start..end, &mut buffer) {
                return found;
            }
            end = start;
        }
        None
    }

    /// Searches the frames in `range`, reading forwards. Returns the first match, or the last one if
    /// the search goes backwards.
    fn in_range(
        &self,
        frames: &mut Frames,
        range: Range<u64>,
        buffer: &mut String,
    ) -> Option<Place> {
        let mut found = None;
        for frame in range {
            frames.control.frame.store(frame, Relaxed);
            frames.load(frame);
            let have_ended = frames.sides.iter().all(|side| side.content == Content::Ended);
            if frames.control.is_cancelled() {
                break;
            }
            let here = self.in_frame(frames, frame, buffer);
            found = here.map(|place| Place { is_past_end: have_ended, ..place }).or(found);
            if have_ended || found.is_some() && self.direction != Direction::Backwards {
                break;
            }
        }
        found
    }

    fn in_frame(&self, frames: &Frames, frame: u64, buffer: &mut String) -> Option<Place> {
        let mut sides = frames.sides.iter();
        let row = match &self.target {
            Target::Text(needle) => return self.text_in_frame(frames, frame, needle, buffer),
            _ if frame == self.from.frame && self.direction != Direction::FromHere => None,
            &Target::Kind(kind) => (sides.any(|side| side.has(kind)))
                .then(|| first_row(&frames.groups(&self.hidden), kind).unwrap_or(0)),
            Target::Checkpoint => sides.any(|side| side.has_checkpoint).then_some(0),
            Target::Damage => sides.any(|side| side.mark() >= Some(Mark::Unfinished)).then_some(0),
            Target::Difference => match frames.difference() {
                Ok(mismatch) => mismatch.map(|it| self.row_of(&it, frames).unwrap_or(0)),
                Err(()) => Some(0),
            },
        };
        Some(Place { frame, row: row?, ..Place::default() })
    }

    /// Returns the row of the event that `mismatch` names. If that event is hidden, returns the row of
    /// the next visible event.
    fn row_of(&self, mismatch: &Mismatch, frames: &Frames) -> Option<usize> {
        let groups = frames.groups(&self.hidden);
        let index = index_of(mismatch)?;
        // Search the groups of rows from the end. The mismatch is in the type's events, and an earlier
        // group may show the same type's inputs.
        groups.iter().rev().find_map(|group| {
            let lanes = group.lanes.iter().flatten();
            let lane = lanes.max_by_key(|lane| lane.block.count())?;
            (Some(lane.block.name()) == mismatch.event.as_deref()).then(|| {
                group.rows.start + lane.events().take_while(|event| event.index < index).count()
            })
        })
    }

    fn text_in_frame(
        &self,
        frames: &Frames,
        frame: u64,
        needle: &Needle,
        buffer: &mut String,
    ) -> Option<Place> {
        let rows = match self.direction {
            _ if frame != self.from.frame => 0..usize::MAX,
            Direction::Forwards => self.from.row.saturating_add(1)..usize::MAX,
            Direction::FromHere => self.from.row..usize::MAX,
            Direction::Backwards => 0..self.from.row,
        };
        let job = &*frames.control;
        let mut found = None;
        for group in frames.groups(&self.hidden) {
            let mut sides = group.lanes.map(|lane| lane.map(|lane| lane.events()));
            for row in group.rows.take_while(|&row| row < rows.end && !job.is_cancelled()) {
                let events = sides.each_mut().map(|events| events.as_mut()?.next()?.value.ok());
                if events.iter().all(Option::is_none) {
                    break;
                }
                let mut events = events.iter().flatten().filter(|_| row >= rows.start);
                if let Some(offset) = events.find_map(|event| needle.find(event, buffer, job)) {
                    found = Some(Place { frame, row, offset, is_past_end: false });
                    if self.direction != Direction::Backwards {
                        return found;
                    }
                }
            }
        }
        found
    }
}

/// Returns the event's index from the path of a mismatch, such as the 2 in `Damage[2].amount`.
fn index_of(mismatch: &Mismatch) -> Option<usize> {
    let after_name = mismatch.path.strip_prefix(mismatch.event.as_ref()?)?;
    after_name.strip_prefix('[')?.split_once(']')?.0.parse().ok()
}
