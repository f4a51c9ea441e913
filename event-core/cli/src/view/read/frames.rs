//! Goes to any frame of the files, and lines up their events in rows.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use event_core::inspect::{Block, Entry, Reader};
use event_core::{Mismatch, RecordingError};

use super::bytes::Cursor;
use super::files::{File, Files};
use super::tally::{Mark, Tally};
use super::text::line;
use super::worker::Control;

/// What a file has in the place of a frame.
#[derive(Clone, PartialEq)]
pub enum Content {
    Events,
    Refused(String),
    Damaged(String),
    /// Damage before the frame is in the way.
    CutOff(String),
    NotStarted,
    Ended,
}

/// One file, at one frame.
pub struct Side {
    pub file: Arc<File>,
    pub content: Content,
    pub has_checkpoint: bool,
    reader: Reader<Cursor>,
    /// The frame that the reader holds, if it holds one.
    held: Option<u64>,
}

impl Side {
    pub fn open(file: &Arc<File>, control: &Arc<Control>) -> Result<Self> {
        let (file, reader) = (file.clone(), file.reader(Arc::default(), control.clone())?);
        Ok(Self { file, content: Content::Ended, has_checkpoint: false, reader, held: None })
    }

    pub fn load(&mut self, frame: u64) {
        if self.held != Some(frame) {
            self.has_checkpoint = false;
            self.content = self.read(frame).unwrap_or_else(|error| Content::Damaged(line(error)));
        }
    }

    fn read(&mut self, frame: u64) -> Result<Content, RecordingError> {
        let held = self.held.take();
        if frame < self.file.start {
            return Ok(Content::NotStarted);
        }
        if held.is_none_or(|held| held + 1 != frame) {
            if self.is_past_end(frame) {
                return Ok(Content::Ended);
            }
            let bookmark = self.file.outline().bookmark(frame);
            if !(bookmark.frame()..frame).contains(&self.reader.frames()) {
                self.reader.go_to(bookmark)?;
            }
            if let Err(error) = self.reader.seek_frame(frame) {
                return Ok(Content::CutOff(line(error)));
            }
        }
        let content = loop {
            match self.reader.next_entry()? {
                None => return Ok(Content::Ended),
                Some(Entry::Checkpoint { .. }) => self.has_checkpoint = true,
                Some(Entry::Refused { reason, .. }) => break Content::Refused(line(reason)),
                Some(_) => break Content::Events,
            }
        };
        self.held = Some(frame);
        Ok(content)
    }

    fn is_past_end(&self, frame: u64) -> bool {
        let outline = self.file.outline();
        outline.is_complete && frame >= outline.extent()
    }

    /// The blocks of the frame with their kinds.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, Block<'_>)> {
        let blocks = self.held.and_then(|_| self.reader.blocks().ok()).unwrap_or_default();
        blocks.into_iter().map(|block| (self.file.kinds[block.index()], block))
    }

    /// As `content`, once the frame's bytes are known to be a packet.
    pub fn checked_content(&self) -> Content {
        match (&self.content, self.reader.blocks()) {
            (Content::Events, Err(error)) => Content::Damaged(line(error)),
            (content, _) => content.clone(),
        }
    }

    pub fn mark(&self) -> Option<Mark> {
        match self.checked_content() {
            Content::Refused(_) => Some(Mark::Refused),
            Content::Damaged(_) => Some(Mark::Damage),
            _ => self.has_checkpoint.then_some(Mark::Checkpoint),
        }
    }

    /// Counts `frames` in buckets of `span`, which is finer than the outline has them.
    pub fn tally(&mut self, frames: Range<u64>, span: u64, kinds: usize, job: &Control) -> Tally {
        let mut tally = Tally::part(frames.start, span, kinds);
        for frame in frames.take_while(|_| !job.is_cancelled()) {
            self.load(frame);
            if self.content == Content::Ended {
                break;
            }
            self.blocks().for_each(|(kind, block)| tally.add(frame, kind, block.count()));
            self.mark().into_iter().for_each(|mark| tally.mark(frame, mark));
        }
        tally
    }
}

/// The events of one kind in a frame, on each side. They take a row each.
pub struct Group<'a> {
    pub kind: usize,
    pub rows: Range<usize>,
    pub blocks: [Option<Block<'a>>; 2],
}

/// All the files, at one frame.
pub struct Frames {
    pub sides: Vec<Side>,
    pub control: Arc<Control>,
}

impl Frames {
    pub fn open(files: &Files, control: Arc<Control>) -> Result<Self> {
        let sides = files.files.iter().map(|file| Side::open(file, &control));
        Ok(Self { sides: sides.collect::<Result<_>>()?, control })
    }

    pub fn load(&mut self, frame: u64) {
        self.sides.iter_mut().for_each(|side| side.load(frame));
    }

    pub fn groups(&self, hidden: &[bool]) -> Vec<Group<'_>> {
        let mut kinds = BTreeMap::<_, [_; 2]>::new();
        for (at, side) in self.sides.iter().enumerate() {
            for (kind, block) in side.blocks().filter(|&(kind, _)| !hidden[kind]) {
                kinds.entry(kind).or_default()[at] = Some(block);
            }
        }
        let mut rows = 0..0_usize;
        let group = |(kind, blocks): (_, [Option<_>; 2])| {
            let count = blocks.iter().flatten().map(Block::count).max().unwrap_or(0);
            rows = rows.end..rows.end.saturating_add(count);
            Group { kind, rows: rows.clone(), blocks }
        };
        kinds.into_iter().map(group).collect()
    }

    /// An error if the two cannot be compared. Frames before one of them starts do not differ.
    pub fn difference(&self) -> Result<Option<Mismatch>, ()> {
        let [a, b] = &self.sides[..] else { return Ok(None) };
        match (&a.content, &b.content) {
            (Content::Events, Content::Events) => {
                a.reader.first_difference(&b.reader).map_err(drop)
            }
            (Content::NotStarted, _) | (_, Content::NotStarted) => Ok(None),
            (Content::Ended, Content::Ended) => Ok(None),
            _ => Err(()),
        }
    }
}
