//! Reads the records of a file in order.

use core::mem;
use std::io::{self, Read};

use super::entry::{Checkpoint, CheckpointKind, Entry};
use super::framing::{
    Format, MAX_REASON_BYTES, MAX_SAVE_BYTES, MAX_STATE_BYTES, Position, RecordKind,
};
use super::header::{Header, PREAMBLE_LEN, is_recording};
use super::index::{Bookmark, Index, MAX_INDEX_BYTES, end_bytes};
use super::source::{Body, Source, SourceError};
use crate::encoding::error::CodecError;
use crate::encoding::limits::Limits;
use crate::record::error::RecordingError;
use crate::schema::MAX_SCHEMA_BYTES;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ReaderStatus {
    Reading,
    Ended,
    Stopped,
}

pub struct FileReader<Rd> {
    pub header: Header,
    pub limits: Limits,
    pub(super) source: Source<Rd>,
    pub(super) state: ReaderStatus,
    /// The number of the next frame.
    pub(super) frames: u64,
    /// Where the next entry starts. The end mark and damage stay the next.
    pub(super) position: Position,
    pub(super) start: Bookmark,
    /// The latest checkpoint seen, which stands in for the index of a file that was cut.
    pub(super) furthest_checkpoint: Option<Bookmark>,
    /// The last record of the frame before `frames`, until the reader moves on.
    pub(super) last_frame: Option<RecordKind>,
    inputs_body: Vec<u8>,
    frame_body: Vec<u8>,
    /// Other records are read here, so that looking for a checkpoint keeps the frame.
    pub(super) other_body: Vec<u8>,
    /// The position of the entry before the next, if that is a checkpoint.
    pub(super) after_checkpoint: Option<Position>,
    follows_checkpoint: bool,
    /// The frame before which a runner last jumped, other than at the start of the file.
    last_jump: Option<u64>,
    /// The body of the queues' positions before the last frame. It is empty if there were none.
    positions_body: Vec<u8>,
}

impl<Rd: Read> FileReader<Rd> {
    pub fn open(reader: Rd) -> Result<Self, RecordingError> {
        let (header, source) = Header::read(reader)?;
        Ok(Self {
            limits: Limits::FOR_RECORDINGS,
            state: ReaderStatus::Reading,
            frames: header.first_frame,
            position: source.position(),
            start: Bookmark::new(header.first_frame, source.position()),
            furthest_checkpoint: None,
            last_frame: None,
            inputs_body: Vec::new(),
            frame_body: Vec::new(),
            other_body: Vec::new(),
            after_checkpoint: None,
            follows_checkpoint: false,
            last_jump: None,
            positions_body: Vec::new(),
            header,
            source,
        })
    }

    /// Returns `None` at the end mark.
    pub fn next_entry(&mut self) -> Result<Option<Entry>, RecordingError> {
        self.last_frame = None;
        self.read_entry(Body::Discard)
    }

    /// Moves to the next frame, refused or not, or returns `false` at the end mark.
    pub fn next_frame(&mut self) -> Result<bool, RecordingError> {
        loop {
            match self.next_entry()? {
                Some(Entry::Checkpoint { .. }) => {}
                entry => return Ok(entry.is_some()),
            }
        }
    }

    /// Returns how many frames it passed over: fewer only at the end mark.
    pub fn skip_frames(&mut self, frames: u64) -> Result<u64, RecordingError> {
        let mut passed = 0;
        while passed < frames && self.next_frame()? {
            passed += 1;
        }
        Ok(passed)
    }

    /// Reads the checkpoints before the next frame, and returns the last.
    pub fn checkpoint(&mut self) -> Result<Option<Checkpoint>, RecordingError> {
        let mut last = None;
        while let Some(checkpoint) = self.next_checkpoint()? {
            last = Some(checkpoint);
        }
        Ok(last)
    }

    /// Reads the next entry if it is a checkpoint. Damage is left for the call that reads on.
    pub fn next_checkpoint(&mut self) -> Result<Option<Checkpoint>, RecordingError> {
        if self.next_kind()? != Some(RecordKind::Index) {
            return Ok(None);
        }
        Ok(match self.read_entry(Body::Keep)? {
            Some(Entry::Checkpoint { frame, kind, .. }) => {
                Some(Checkpoint { frame, kind, state: mem::take(&mut self.other_body) })
            }
            _ => None,
        })
    }

    /// The kind of the next record, unless that is damaged.
    pub fn next_kind(&mut self) -> Result<Option<RecordKind>, RecordingError> {
        if !self.begin_reading()? {
            return Ok(Some(RecordKind::End));
        }
        let next = match self.source.peek(self.header.format, self.frames + 1) {
            Err(SourceError::Io(error)) => return Err(error.into()),
            prefix => prefix.ok().map(|prefix| prefix.kind),
        };
        self.state = ReaderStatus::Reading;
        Ok(next)
    }

    /// At the end mark, refuses a file in which another recording follows, and stops.
    pub fn check_alone(&mut self) -> Result<(), RecordingError> {
        if self.state == ReaderStatus::Ended
            && let next = self.source.look_past_end(PREAMBLE_LEN)?
            && next.len() == PREAMBLE_LEN
            && is_recording(next)
        {
            self.state = ReaderStatus::Stopped;
            return Err(RecordingError::SecondRecording { offset: self.source.position().offset });
        }
        Ok(())
    }

    /// The bytes after the end mark, or 0 before it.
    pub fn drain_after_end(&mut self) -> io::Result<u64> {
        if self.state == ReaderStatus::Ended { self.source.drain() } else { Ok(0) }
    }

    /// Returns `false` at the end. Else the reader stays stopped unless the read then succeeds,
    /// which covers a panic in it too.
    fn begin_reading(&mut self) -> Result<bool, RecordingError> {
        match self.state {
            ReaderStatus::Reading => self.state = ReaderStatus::Stopped,
            ReaderStatus::Ended => return Ok(false),
            ReaderStatus::Stopped => return Err(RecordingError::Stopped),
        }
        Ok(true)
    }

    fn read_entry(&mut self, state: Body) -> Result<Option<Entry>, RecordingError> {
        if !self.begin_reading()? {
            return Ok(None);
        }
        let (place, frame) = (self.bookmark(), self.frames);
        let corrupt = || RecordingError::Corrupt { frames: frame };
        let mut record = self.read_record(state)?;
        let is_indexed = record.0 == RecordKind::Index;
        if is_indexed {
            let index = Index::parse(self.header.format, &self.other_body, place.position.offset);
            index.filter(|index| index.frame == frame).ok_or_else(corrupt)?;
            record = self.read_record(state)?;
        } else if record.0 == RecordKind::QueuePositions {
            record = self.read_record(state)?;
        } else {
            self.positions_body.clear();
        }
        let (kind, bytes) = match record {
            (RecordKind::Inputs, _) if self.has_outcome()? => self.read_record(state)?,
            // The file ended after this frame's inputs when they were read, and has grown since.
            (RecordKind::Outcome | RecordKind::RefusedOutcome, _) => {
                return Err(RecordingError::Truncated { frames: frame });
            }
            record => record,
        };
        let checkpoint = |kind| Entry::Checkpoint { frame, kind, bytes };
        let entry = match (kind, is_indexed) {
            (RecordKind::Frame | RecordKind::Outcome | RecordKind::Inputs, false) => {
                Entry::Frame { frame, is_unfinished: kind == RecordKind::Inputs }
            }
            (RecordKind::Refused | RecordKind::RefusedOutcome, false) => {
                Entry::Refused { frame, reason: self.reason() }
            }
            (RecordKind::Checkpoint, true) => checkpoint(CheckpointKind::Manual),
            (RecordKind::Periodic, true) => checkpoint(CheckpointKind::Periodic),
            (RecordKind::Jump, true) => checkpoint(CheckpointKind::Jump),
            // The checksum of an end mark does not tie it to its recording, and that of its index does.
            (RecordKind::End, _) if is_indexed || self.header.format < Format::Four => {
                self.state = ReaderStatus::Ended;
                return Ok(None);
            }
            _ => return Err(corrupt()),
        };
        if is_indexed {
            self.after_checkpoint = Some(place.position);
            if self.furthest_checkpoint.is_none_or(|it| it.position.offset < place.position.offset)
            {
                self.furthest_checkpoint = Some(place);
            }
            if kind == RecordKind::Jump && place.position != self.start.position {
                self.last_jump = Some(frame);
            }
        } else {
            self.follows_checkpoint = self.after_checkpoint.take().is_some();
            (self.last_frame, self.frames) = (Some(kind), frame + 1);
        }
        (self.state, self.position) = (ReaderStatus::Reading, self.source.position());
        Ok(Some(entry))
    }

    /// Whether the tick of the inputs that were just read came to its end.
    fn has_outcome(&mut self) -> Result<bool, RecordingError> {
        match self.source.peek(self.header.format, 0).map(|prefix| prefix.kind) {
            Ok(kind) => Ok(matches!(kind, RecordKind::Outcome | RecordKind::RefusedOutcome)),
            Err(SourceError::Truncated) if self.source.is_at_blank() => Ok(false),
            // A game that was killed leaves whatever the file held before. The next read reports that.
            Err(SourceError::Corrupt) => Ok(false),
            Err(failure) => Err(failure.after(self.frames)),
        }
    }

    /// Returns the record's kind and the length of its body.
    fn read_record(&mut self, state: Body) -> Result<(RecordKind, usize), RecordingError> {
        let (format, frame) = (self.header.format, self.frames);
        let prefix = self.source.peek(format, frame + 1).map_err(|failure| failure.after(frame))?;
        let (max_len, body, bytes) = match prefix.kind {
            RecordKind::Inputs => (self.limits.bytes, Body::Keep, &mut self.inputs_body),
            RecordKind::Frame | RecordKind::Outcome => {
                (self.limits.bytes, Body::Keep, &mut self.frame_body)
            }
            RecordKind::Refused | RecordKind::RefusedOutcome => {
                (MAX_REASON_BYTES, Body::Keep, &mut self.frame_body)
            }
            RecordKind::QueuePositions => (MAX_SCHEMA_BYTES, Body::Keep, &mut self.positions_body),
            RecordKind::Index => (MAX_INDEX_BYTES, Body::Keep, &mut self.other_body),
            RecordKind::Checkpoint => (MAX_STATE_BYTES, state, &mut self.other_body),
            RecordKind::Periodic | RecordKind::Jump => {
                (MAX_SAVE_BYTES, state, &mut self.other_body)
            }
            RecordKind::End | RecordKind::Header => {
                (end_bytes(format), Body::Discard, &mut self.other_body)
            }
        };
        let (kind, len) = (prefix.kind, prefix.len as usize);
        if len > max_len {
            return Err(match kind {
                RecordKind::Frame | RecordKind::Inputs | RecordKind::Outcome => {
                    RecordingError::Frame { frame, error: CodecError::over_limit("bytes", max_len) }
                }
                _ => RecordingError::Corrupt { frames: frame },
            });
        }
        (self.source.read_body(prefix, body, bytes)).map_err(|failure| failure.after(frame))?;
        Ok((kind, len))
    }
}

impl<Rd> FileReader<Rd> {
    /// The number of the next frame.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark {
            frame: self.frames,
            position: self.position,
            after_checkpoint: self.after_checkpoint,
        }
    }

    /// The packet of the frame read last, unless the reader has moved on or failed since.
    pub fn packet(&self) -> Result<Option<&[u8]>, RecordingError> {
        match self.current_frame() {
            Some(RecordKind::Refused | RecordKind::RefusedOutcome) => {
                Err(RecordingError::Refused { frame: self.frames - 1, reason: self.reason() })
            }
            Some(RecordKind::Inputs) => Ok(self.inputs()),
            kind => Ok(kind.map(|_| self.frame_body.as_slice())),
        }
    }

    /// The packet of that frame's inputs, if a runner wrote it.
    pub fn inputs(&self) -> Option<&[u8]> {
        let has_inputs = !matches!(self.current_frame()?, RecordKind::Frame | RecordKind::Refused);
        has_inputs.then_some(&self.inputs_body)
    }

    /// Whether a read has failed since the last seek.
    #[cfg(feature = "runner")]
    pub fn is_stopped(&self) -> bool {
        self.state == ReaderStatus::Stopped
    }

    /// Whether that frame's tick never ended.
    pub fn is_unfinished(&self) -> bool {
        self.current_frame() == Some(RecordKind::Inputs)
    }

    fn current_frame(&self) -> Option<RecordKind> {
        self.last_frame.filter(|_| self.state != ReaderStatus::Stopped)
    }

    /// Whether a checkpoint came right before the frame read last.
    pub fn follows_checkpoint(&self) -> bool {
        self.follows_checkpoint
    }

    /// Whether a runner loaded or restarted right before the frame read last.
    pub fn follows_jump(&self) -> bool {
        self.last_jump.is_some_and(|frame| frame + 1 == self.frames)
    }

    /// If the queues of a hand-written loop jumped before the frame read last, how many events each had
    /// had by then, in the order of the schema.
    pub fn queue_positions(&self) -> Option<Vec<u64>> {
        postcard::from_bytes(&self.positions_body).ok()
    }

    pub fn in_frame(&self, error: CodecError) -> RecordingError {
        RecordingError::Frame { frame: self.frames.saturating_sub(1), error }
    }

    fn reason(&self) -> String {
        String::from_utf8_lossy(&self.frame_body).into_owned()
    }
}
