//! Finds the nearest place of some sort, forwards or backwards.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use event_core::Mismatch;

use super::frames::{Frames, first_row};
use super::side::Content;
use super::tally::Mark;
use super::text::Needle;

#[derive(Clone, PartialEq)]
pub enum Target {
    Text(Needle),
    Kind(usize),
    Checkpoint,
    /// Damage, or a refused or unfinished frame.
    Damage,
    Difference,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Forwards,
    Backwards,
    /// Forwards, where the starting place counts too.
    FromHere,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Place {
    pub frame: u64,
    pub row: usize,
    /// Where a match starts in the row's text.
    pub offset: usize,
    /// Whether it is a checkpoint that no frame follows.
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
            return self.among(frames, self.from.frame..u64::MAX, &mut buffer);
        }
        // A file can only be read forwards, so this goes back a bookmark at a time.
        let mut end = self.from.frame.saturating_add(1);
        while !frames.control.is_cancelled() {
            let last = end.checked_sub(1)?;
            let starts = frames.sides.iter().map(|side| side.file.outline().bookmark(last).frame());
            let start = starts.filter(|&start| start < end).max()?;
            if let found @ Some(_) = self.among(frames, start..end, &mut buffer) {
                return found;
            }
            end = start;
        }
        None
    }

    fn among(&self, frames: &mut Frames, range: Range<u64>, buffer: &mut String) -> Option<Place> {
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

    /// That of the event that differs, or of the next on view.
    fn row_of(&self, mismatch: &Mismatch, frames: &Frames) -> Option<usize> {
        let (groups, index) = (frames.groups(&self.hidden), index_of(mismatch)?);
        // From the back, since inputs of the type may come before it.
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
        let (job, mut found) = (&*frames.control, None);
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

/// The 2 of `Damage[2].amount`.
fn index_of(mismatch: &Mismatch) -> Option<usize> {
    let after_name = mismatch.path.strip_prefix(mismatch.event.as_ref()?)?;
    after_name.strip_prefix('[')?.split_once(']')?.0.parse().ok()
}
