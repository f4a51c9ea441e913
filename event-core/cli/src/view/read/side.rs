//! Loads any frame of one file. The viewer shows up to two files, which are its left and right *side*.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use event_core::inspect::{Block, Entry, Reader};
use event_core::{Checkpoint, CheckpointKind, RecordingError};

use super::bytes::RecordingCursor;
use super::files::File;
use super::histogram::{Histogram, Mark};
use super::text::line;
use super::worker::Control;

/// What a file holds for a given frame number.
#[derive(Clone, PartialEq)]
pub enum Content {
    Events,
    /// The frame's tick never ended, as in a crash, so only the frame's inputs were recorded.
    Unfinished,
    /// The recorder refused to record the frame, for this reason.
    Refused(String),
    Damaged(String),
    /// The frame cannot be reached, because of this error earlier in the file.
    CutOff(String),
    NotStarted,
    Ended,
}

impl Content {
    pub fn has_events(&self) -> bool {
        matches!(self, Self::Events | Self::Unfinished)
    }
}

/// A reader of one file, with the frame that it loaded last.
pub struct Side {
    pub file: Arc<File>,
    pub content: Content,
    pub has_checkpoint: bool,
    /// The checkpoint right before the loaded frame, for comparing the game states of two files. It is
    /// `None` unless `keeps_states` is set and a runner, not a hand-written game loop, wrote the
    /// checkpoint.
    pub checkpoint: Option<Checkpoint>,
    pub reader: Reader<RecordingCursor>,
    keeps_states: bool,
    /// The number of the frame that the reader has just read, so that loading it or the next frame
    /// needs no seek. It is `None` after an error, at the end, or for an unfinished frame, which may
    /// change as the file grows.
    loaded_frame: Option<u64>,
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
            loaded_frame: None,
        })
    }

    pub fn load(&mut self, frame: u64) {
        if self.loaded_frame == Some(frame) {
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
        let loaded_frame = self.loaded_frame.take();
        if frame < self.file.start {
            return Ok(Content::NotStarted);
        }
        if loaded_frame.is_none_or(|loaded_frame| loaded_frame + 1 != frame) {
            if self.is_past_end(frame) {
                return Ok(Content::Ended);
            }
            let (bookmark, has_grown) = {
                let outline = self.file.outline();
                (outline.bookmark(frame), outline.has_grown)
            };
            // If the last read hit the end of a file that has grown since, the reader may be in the
            // middle of a frame. It must then start again from a bookmark.
            let may_be_mid_frame = has_grown && loaded_frame.is_none();
            if may_be_mid_frame || !(bookmark.frame()..frame).contains(&self.reader.frames()) {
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
        self.loaded_frame = Some(frame);
        Ok(content)
    }

    /// Returns whether `frame` is known to be beyond the end of the file. The frame number right after the
    /// last frame does not count as beyond it, since damage or a final checkpoint may be there.
    fn is_past_end(&self, frame: u64) -> bool {
        let outline = self.file.outline();
        outline.is_complete && frame > outline.end
    }

    /// Reads the last checkpoint at or before `frame`. That moves the reader, so call `load` again
    /// before asking for a frame's events.
    pub fn seek_checkpoint(&mut self, frame: u64) -> Result<Option<Checkpoint>, RecordingError> {
        self.loaded_frame = None;
        self.reader.seek_checkpoint(frame)
    }

    pub fn blocks(&self) -> Vec<Block<'_>> {
        if self.content.has_events() {
            self.reader.blocks().unwrap_or_default()
        } else {
            Vec::new()
        }
    }

    /// Returns the inputs that a runner recorded for the loaded frame. It is `None` if no runner wrote
    /// the frame, or its inputs cannot be read.
    pub fn inputs(&self) -> Option<Vec<Block<'_>>> {
        self.content.has_events().then(|| self.reader.inputs().ok()).flatten().flatten()
    }

    /// Returns `self.content`, or `Damaged` if the loaded frame's bytes cannot be split into a block of
    /// events for each type.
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

    /// Returns whether the loaded frame has an event of `kind`, which is a type or a variant. Events
    /// are decoded only if it is a variant.
    pub fn has(&self, kind: usize) -> bool {
        self.blocks().iter().any(|block| {
            let kinds = &self.file.kinds[block.index()];
            kinds.own == kind
                || kinds.variants.contains(&kind)
                    && block.events().flatten().any(|event| kinds.of(&event) == kind)
        })
    }

    /// Calls `each` with a kind (a type or a variant) and a number of its events in the loaded frame. A
    /// kind may be reported in several calls, whose numbers add up.
    pub fn count(&self, mut each: impl FnMut(usize, usize)) {
        let mut counts = Vec::new();
        if self.content.has_events() {
            self.file.count(&self.reader, &mut counts);
        }
        counts.iter().filter(|it| it.events > 0).for_each(|it| each(it.kind, it.events));
    }

    /// Reads `frames`, and counts their events into a histogram with `span` frames in a bucket. This is for
    /// a timeline that is zoomed in so far that the histogram of the whole file is too coarse.
    pub fn histogram(
        &mut self,
        frames: Range<u64>,
        span: u64,
        kinds: usize,
        job: &Control,
    ) -> Histogram {
        let mut histogram = Histogram::part(frames.start, span, kinds);
        for frame in frames.take_while(|_| !job.is_cancelled()) {
            self.load(frame);
            self.count(|kind, events| histogram.add(frame, kind, events));
            self.mark().into_iter().for_each(|mark| histogram.mark(frame, mark));
            if self.content == Content::Ended {
                break;
            }
        }
        histogram
    }
}
