//! One file, at one frame.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use event_core::inspect::{Block, Entry, Reader};
use event_core::{Checkpoint, CheckpointKind, RecordingError};

use super::bytes::RecordingCursor;
use super::files::File;
use super::tally::{Histogram, Mark};
use super::text::line;
use super::worker::Control;

/// What a file has in the place of a frame.
#[derive(Clone, PartialEq)]
pub enum Content {
    Events,
    /// Its tick never ended, so it has only its inputs.
    Unfinished,
    Refused(String),
    Damaged(String),
    /// Damage before the frame is in the way.
    CutOff(String),
    NotStarted,
    Ended,
}

impl Content {
    pub fn has_events(&self) -> bool {
        matches!(self, Self::Events | Self::Unfinished)
    }
}

pub struct Side {
    pub file: Arc<File>,
    pub content: Content,
    pub has_checkpoint: bool,
    /// That checkpoint, if it is a runner's and `keeps_states`.
    pub checkpoint: Option<Checkpoint>,
    pub reader: Reader<RecordingCursor>,
    keeps_states: bool,
    /// The frame that the reader holds, if it holds one that a longer file cannot change.
    held: Option<u64>,
}

impl Side {
    pub fn open(file: &Arc<File>, control: &Arc<Control>, keeps_states: bool) -> Result<Self> {
        Ok(Self {
            reader: file.reader(Arc::default(), control.clone())?,
            file: file.clone(),
            content: Content::Ended,
            has_checkpoint: false,
            checkpoint: None,
            keeps_states,
            held: None,
        })
    }

    pub fn load(&mut self, frame: u64) {
        if self.held == Some(frame) {
            return;
        }
        (self.has_checkpoint, self.checkpoint) = (false, None);
        self.content = match self.read(frame) {
            Ok(content) => content,
            Err(RecordingError::Truncated { .. }) if self.file.outline().has_grown => {
                Content::Ended
            }
            Err(error) => Content::Damaged(line(error)),
        };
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
            let (bookmark, has_grown) = {
                let outline = self.file.outline();
                (outline.bookmark(frame), outline.has_grown)
            };
            // At the end of a file that has grown since, the reader may be inside a frame.
            let is_lost = has_grown && held.is_none();
            if is_lost || !(bookmark.frame()..frame).contains(&self.reader.frames()) {
                self.reader.go_to(bookmark)?;
            }
            if let Err(error) = self.reader.seek_frame(frame) {
                return Ok(Content::CutOff(line(error)));
            }
        }
        if self.keeps_states {
            let checkpoint = self.reader.checkpoint()?;
            self.has_checkpoint = checkpoint.is_some();
            self.checkpoint = checkpoint.filter(|it| it.kind != CheckpointKind::Manual);
        }
        let content = loop {
            match self.reader.next_entry()? {
                None => return Ok(Content::Ended),
                Some(Entry::Frame { is_unfinished: true, .. }) => return Ok(Content::Unfinished),
                Some(Entry::Checkpoint { .. }) => self.has_checkpoint = true,
                Some(Entry::Refused { reason, .. }) => break Content::Refused(line(reason)),
                Some(_) => break Content::Events,
            }
        };
        self.held = Some(frame);
        Ok(content)
    }

    /// The place of the frame after the last may have damage, or a checkpoint.
    fn is_past_end(&self, frame: u64) -> bool {
        let outline = self.file.outline();
        outline.is_complete && frame > outline.end
    }

    /// The last checkpoint at or before `frame`. `load` must follow.
    pub fn seek_checkpoint(&mut self, frame: u64) -> Result<Option<Checkpoint>, RecordingError> {
        self.held = None;
        self.reader.seek_checkpoint(frame)
    }

    pub fn blocks(&self) -> Vec<Block<'_>> {
        if self.content.has_events() {
            self.reader.blocks().unwrap_or_default()
        } else {
            Vec::new()
        }
    }

    /// What entered the frame, if a runner wrote it.
    pub fn inputs(&self) -> Option<Vec<Block<'_>>> {
        self.content.has_events().then(|| self.reader.inputs().ok()).flatten().flatten()
    }

    /// As `content`, once the frame's bytes are known to be a packet.
    pub fn checked_content(&self) -> Content {
        match self.reader.blocks() {
            Err(error) if self.content.has_events() => Content::Damaged(line(error)),
            _ => self.content.clone(),
        }
    }

    pub fn mark(&self) -> Option<Mark> {
        match self.checked_content() {
            Content::Unfinished => Some(Mark::Unfinished),
            Content::Refused(_) => Some(Mark::Refused),
            Content::Damaged(_) => Some(Mark::Damage),
            _ => self.has_checkpoint.then_some(Mark::Checkpoint),
        }
    }

    /// Whether the frame has an event of this kind. Events are read only to find a variant.
    pub fn has(&self, kind: usize) -> bool {
        self.blocks().iter().any(|block| {
            let kinds = &self.file.kinds[block.index()];
            kinds.own == kind
                || kinds.variants.contains(&kind)
                    && block.events().flatten().any(|event| kinds.of(&event) == kind)
        })
    }

    /// Calls `each` with a kind and some of its events in the frame, until all are counted.
    pub fn count(&self, mut each: impl FnMut(usize, usize)) {
        let mut counts = Vec::new();
        if self.content.has_events() {
            self.file.count(&self.reader, &mut counts);
        }
        counts.iter().filter(|it| it.events > 0).for_each(|it| each(it.kind, it.events));
    }

    /// Counts `frames` in buckets of `span`, which is finer than the outline has them.
    pub fn tally(
        &mut self,
        frames: Range<u64>,
        span: u64,
        kinds: usize,
        job: &Control,
    ) -> Histogram {
        let mut tally = Histogram::part(frames.start, span, kinds);
        for frame in frames.take_while(|_| !job.is_cancelled()) {
            self.load(frame);
            self.count(|kind, events| tally.add(frame, kind, events));
            self.mark().into_iter().for_each(|mark| tally.mark(frame, mark));
            if self.content == Content::Ended {
                break;
            }
        }
        tally
    }
}
