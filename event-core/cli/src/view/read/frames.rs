//! Loads the same frame from each file, and lines up the files' events in rows for display.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use event_core::inspect::{Block, Value};
use event_core::{Mismatch, RecordingError};

use super::files::Files;
use super::side::{Content, Side};
use super::worker::Control;
use crate::checkpoints::open_pair;
use crate::kinds::TypeKinds;

/// The events of one type in one frame of one file, without those whose variant the user has hidden.
#[derive(Clone, Copy)]
pub struct TypeLane<'a> {
    pub is_input: bool,
    pub block: Block<'a>,
    kinds: &'a TypeKinds,
    hidden: &'a [bool],
}

/// One event of a [`TypeLane`], or the error from decoding it.
pub struct LaneEvent<'a> {
    pub kind: usize,
    /// The event's index among all events of its type in the frame, including hidden ones.
    pub index: usize,
    pub value: Result<Value<'a>, RecordingError>,
}

impl<'a> TypeLane<'a> {
    pub fn events(self) -> impl Iterator<Item = LaneEvent<'a>> {
        let events = self.block.events().enumerate().map(move |(index, value)| {
            let kind = value.as_ref().map_or(self.kinds.own, |value| self.kinds.of(value));
            LaneEvent { kind, index, value }
        });
        events.filter(move |event| !self.hidden[event.kind])
    }

    pub fn len(self) -> usize {
        let is_filtered = self.kinds.variants.iter().any(|&kind| self.hidden[kind]);
        if is_filtered { self.events().count() } else { self.block.count() }
    }
}

/// The consecutive rows that show one event type in a frame. Row `n` of the group has the `n`th visible
/// event from each file, side by side.
pub struct RowGroup<'a> {
    pub kind: usize,
    pub rows: Range<usize>,
    pub lanes: [Option<TypeLane<'a>>; 2],
}

/// Returns the first row that shows an event of `kind`, which is a type or a variant.
pub fn first_row(groups: &[RowGroup<'_>], kind: usize) -> Option<usize> {
    groups.iter().filter(|group| !group.rows.is_empty()).find_map(|group| {
        let lanes = group.lanes.iter().flatten().filter(|lane| lane.kinds.variants.contains(&kind));
        let places = lanes.filter_map(|lane| lane.events().position(|event| event.kind == kind));
        let place = if group.kind == kind { Some(0) } else { places.min() };
        place.map(|place| group.rows.start + place)
    })
}

/// A reader for each open file, all positioned at the same frame.
pub struct Frames {
    pub sides: Vec<Side>,
    pub control: Arc<Control>,
}

impl Frames {
    pub fn open(files: &Files, control: Arc<Control>) -> Result<Self> {
        let sides = files.files.iter().map(|file| Side::open(file, &control, files.is_pair()));
        Ok(Self { sides: sides.collect::<Result<_>>()?, control })
    }

    pub fn load(&mut self, frame: u64) {
        self.sides.iter_mut().for_each(|side| side.load(frame));
    }

    /// Arranges the loaded frame's events into rows, with one group of rows for each type. Types and
    /// variants that are `hidden` are left out.
    ///
    /// A runner records a frame's inputs (the events from outside the game) separately from its events. The
    /// two can differ, since the tick may add, change or consume events. If a type's inputs equal its
    /// events, the type gets one group, marked as input. Otherwise its inputs get a separate group, and
    /// such groups come first.
    pub fn groups<'a>(&'a self, hidden: &'a [bool]) -> Vec<RowGroup<'a>> {
        let mut places = BTreeMap::<_, [_; 2]>::new();
        for (at, side) in self.sides.iter().enumerate() {
            let (blocks, inputs) = (side.blocks(), side.inputs());
            let has = |blocks: &[Block<'a>], block: &Block<'a>| {
                blocks
                    .binary_search_by_key(&block.index(), Block::index)
                    .is_ok_and(|at| blocks[at] == *block)
            };
            let mut add = |block: Block<'a>, is_in_frame, is_input| {
                let kinds = &side.file.kinds[block.index()];
                if !hidden[kinds.own] {
                    let lane = TypeLane { is_input, block, kinds, hidden };
                    places.entry((is_in_frame, kinds.own)).or_default()[at] = Some(lane);
                }
            };
            for block in inputs.iter().flatten().filter(|block| !has(&blocks, block)) {
                add(*block, false, true);
            }
            for block in &blocks {
                let is_input = inputs.as_ref().map_or(block.is_marked_input(), |it| has(it, block));
                add(*block, true, is_input);
            }
        }
        let mut rows = 0..0_usize;
        let group = |((_, kind), lanes): (_, [Option<TypeLane<'a>>; 2])| {
            let count = lanes.iter().flatten().map(|lane| lane.len()).max().unwrap_or(0);
            rows = rows.end..rows.end.saturating_add(count);
            RowGroup { kind, rows: rows.clone(), lanes }
        };
        places.into_iter().map(group).collect()
    }

    /// Returns the first difference between the two files at the loaded frame. It compares the states
    /// in the checkpoints before the frame, if both files have one, and then the frame's events.
    ///
    /// Returns `Err` if the files cannot be compared here, as when one is damaged or only one has
    /// ended. A frame before the start of either file counts as no difference.
    pub fn difference(&self) -> Result<Option<Mismatch>, ()> {
        let [a, b] = &self.sides[..] else { return Ok(None) };
        if let (Some(left), Some(right)) = (&a.checkpoint, &b.checkpoint)
            && let Some([left, right]) = open_pair([left, right]).map_err(drop)?
            && let Some(found) = left.first_shared_difference(&right)
        {
            return Ok(Some(found));
        }
        // Whether the loaded frame is an unconfirmed frame of a rollback game. Such frames can differ
        // between peers that are in sync, so their events are not compared.
        let is_guess = |side: &Side| {
            side.reader.first_guess().is_some_and(|first| side.reader.frames() > first)
        };
        match (&a.content, &b.content) {
            _ if is_guess(a) || is_guess(b) => Ok(None),
            (left, right) if left.has_events() && right.has_events() => {
                a.reader.first_difference(&b.reader).map_err(drop)
            }
            (Content::NotStarted, _) | (_, Content::NotStarted) => Ok(None),
            (Content::Ended, Content::Ended) => Ok(None),
            _ => Err(()),
        }
    }
}
