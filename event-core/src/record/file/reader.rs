//! Reads a file's records in order, and groups them into *entries*: frames, refused frames and checkpoints.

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
    /// The end mark has been read.
    Ended,
    /// A read has failed or panicked, so the place in the stream is unknown until the next seek.
    Stopped,
}

pub struct FileReader<Rd> {
    pub header: Header,
    pub limits: Limits,
    pub(super) source: Source<Rd>,
    pub(super) status: ReaderStatus,
    /// The number of the next frame.
    pub(super) frames: u64,
    /// The position of the next entry. It does not move past the end mark or a damaged record.
    pub(super) position: Position,
    /// The place of the first entry after the header.
    pub(super) start: Bookmark,
    /// The furthest checkpoint that has been read. A seek can start from it in a truncated file, which has no
    /// final index.
    pub(super) furthest_checkpoint: Option<Bookmark>,
    /// The kind of the last record of the frame that was just read. It is `None` once the reader moves on
    /// from that frame.
    pub(super) last_frame: Option<RecordKind>,
    inputs_body: Vec<u8>,
    frame_body: Vec<u8>,
    /// The buffer for the bodies of indexes, checkpoints and the end mark. It is separate so that looking for
    /// a checkpoint does not overwrite the current frame.
    pub(super) other_body: Vec<u8>,
    /// If the entry that was read last is a checkpoint, the position where it starts.
    pub(super) after_checkpoint: Option<Position>,
    /// Whether a checkpoint came directly before the frame that was read last.
    follows_checkpoint: bool,
    /// The number of the frame after the last `Jump` checkpoint (as for a load or a restart) that was read,
    /// not counting one at the start of the file.
    last_jump: Option<u64>,
    /// The body of the `QueuePositions` record before the frame that was read last. It is empty if that frame
    /// had none.
    positions_body: Vec<u8>,
}

impl<Rd: Read> FileReader<Rd> {
    pub fn open(reader: Rd) -> Result<Self, RecordingError> {
        let (header, source) = Header::read(reader)?;
        Ok(Self {
            limits: Limits::FOR_RECORDINGS,
            status: ReaderStatus::Reading,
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

    /// Reads the next frame or checkpoint, or returns `None` at the end mark. A checkpoint's state is
    /// verified but not kept.
    pub fn next_entry(&mut self) -> Result<Option<Entry>, RecordingError> {
        self.last_frame = None;
        self.read_entry(Body::Discard)
    }

    /// Reads the next frame, even one that the recorder refused to record, and skips any checkpoints before
    /// it. Returns `false` at the end mark.
    pub fn next_frame(&mut self) -> Result<bool, RecordingError> {
        loop {
            match self.next_entry()? {
                Some(Entry::Checkpoint { .. }) => {}
                entry => return Ok(entry.is_some()),
            }
        }
    }

    /// Skips frames, and returns how many it skipped. That is fewer than `frames` only if it reaches the end
    /// mark.
    pub fn skip_frames(&mut self, frames: u64) -> Result<u64, RecordingError> {
        let mut passed = 0;
        while passed < frames && self.next_frame()? {
            passed += 1;
        }
        Ok(passed)
    }

    /// Reads all checkpoints that come before the next frame, and returns the last of them.
    pub fn checkpoint(&mut self) -> Result<Option<Checkpoint>, RecordingError> {
        let mut last = None;
        while let Some(checkpoint) = self.next_checkpoint()? {
            last = Some(checkpoint);
        }
        Ok(last)
    }

    /// Reads the next entry if it is a checkpoint. If the next record's prefix is damaged, this returns
    /// `None`, and the call that reads that record reports the damage.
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

    /// Returns the kind of the next record without consuming it, or `None` if its prefix is damaged or
    /// missing.
    pub fn next_kind(&mut self) -> Result<Option<RecordKind>, RecordingError> {
        if !self.begin_reading()? {
            return Ok(Some(RecordKind::End));
        }
        let next = match self.source.peek(self.header.format, self.frames + 1) {
            Err(SourceError::Io(error)) => return Err(error.into()),
            prefix => prefix.ok().map(|prefix| prefix.kind),
        };
        self.status = ReaderStatus::Reading;
        Ok(next)
    }

    /// If the reader is at the end mark and another recording follows in the stream, stops the reader and
    /// returns an error.
    pub fn check_alone(&mut self) -> Result<(), RecordingError> {
        if self.status == ReaderStatus::Ended
            && let next = self.source.look_past_end(PREAMBLE_LEN)?
            && next.len() == PREAMBLE_LEN
            && is_recording(next)
        {
            self.status = ReaderStatus::Stopped;
            return Err(RecordingError::SecondRecording { offset: self.source.position().offset });
        }
        Ok(())
    }

    /// Reads the rest of the stream, and returns how many bytes follow the end mark. Returns 0 if the end
    /// mark has not been reached.
    pub fn drain_after_end(&mut self) -> io::Result<u64> {
        if self.status == ReaderStatus::Ended { self.source.drain() } else { Ok(0) }
    }

    /// Prepares for a read, or returns `false` if the end mark has been read. It marks the reader as stopped,
    /// and the caller undoes that once its read succeeds. So both an error and a panic leave the reader
    /// stopped.
    fn begin_reading(&mut self) -> Result<bool, RecordingError> {
        match self.status {
            ReaderStatus::Reading => self.status = ReaderStatus::Stopped,
            ReaderStatus::Ended => return Ok(false),
            ReaderStatus::Stopped => return Err(RecordingError::Stopped),
        }
        Ok(true)
    }

    /// Reads the records of one entry. `checkpoint_body` says whether to keep a checkpoint's state, in
    /// `other_body`.
    fn read_entry(&mut self, checkpoint_body: Body) -> Result<Option<Entry>, RecordingError> {
        if !self.begin_reading()? {
            return Ok(None);
        }
        let (place, frame) = (self.bookmark(), self.frames);
        let corrupt = || RecordingError::Corrupt { frames: frame };
        let mut record = self.read_record(checkpoint_body)?;
        let is_indexed = record.0 == RecordKind::Index;
        if is_indexed {
            let index = Index::parse(self.header.format, &self.other_body, place.position.offset);
            index.filter(|index| index.frame == frame).ok_or_else(corrupt)?;
            record = self.read_record(checkpoint_body)?;
        } else if record.0 == RecordKind::QueuePositions {
            record = self.read_record(checkpoint_body)?;
        } else {
            self.positions_body.clear();
        }
        let (kind, bytes) = match record {
            (RecordKind::Inputs, _) if self.has_outcome()? => self.read_record(checkpoint_body)?,
            // This is a frame's second record (its events after the tick), with no record of inputs before
            // it. So the file ended after those inputs when they were read, and has grown since.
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
            // From format 4 on, an end mark must follow an index. The end mark's own checksum does not depend
            // on the earlier records, so only the index shows that it belongs to this recording.
            (RecordKind::End, _) if is_indexed || self.header.format < Format::Four => {
                self.status = ReaderStatus::Ended;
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
        (self.status, self.position) = (ReaderStatus::Reading, self.source.position());
        Ok(Some(entry))
    }

    /// Whether an outcome (the record that a runner writes after a tick) follows the record of inputs that
    /// was just read, which means that the frame's tick ended.
    fn has_outcome(&mut self) -> Result<bool, RecordingError> {
        match self.source.peek(self.header.format, 0).map(|prefix| prefix.kind) {
            Ok(kind) => Ok(matches!(kind, RecordKind::Outcome | RecordKind::RefusedOutcome)),
            Err(SourceError::Truncated) if self.source.is_at_blank() => Ok(false),
            // If a game was killed while it overwrote an older file, the old bytes follow its last inputs.
            // Treat the frame as unfinished, and let the next read report the damage.
            Err(SourceError::Corrupt) => Ok(false),
            Err(failure) => Err(failure.after(self.frames)),
        }
    }

    /// Reads one record into the buffer for its kind. Returns the kind, and the length of the body.
    fn read_record(
        &mut self,
        checkpoint_body: Body,
    ) -> Result<(RecordKind, usize), RecordingError> {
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
            RecordKind::Checkpoint => (MAX_STATE_BYTES, checkpoint_body, &mut self.other_body),
            RecordKind::Periodic | RecordKind::Jump => {
                (MAX_SAVE_BYTES, checkpoint_body, &mut self.other_body)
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

    /// Returns the encoded events of the frame that was read last, or `None` if the reader has moved on or
    /// failed since. For a frame whose tick never ended, they are its inputs. Fails if the frame was refused.
    pub fn packet(&self) -> Result<Option<&[u8]>, RecordingError> {
        match self.current_frame() {
            Some(RecordKind::Refused | RecordKind::RefusedOutcome) => {
                Err(RecordingError::Refused { frame: self.frames - 1, reason: self.reason() })
            }
            Some(RecordKind::Inputs) => Ok(self.inputs()),
            kind => Ok(kind.map(|_| self.frame_body.as_slice())),
        }
    }

    /// Returns the encoded inputs of the frame that was read last. Only a runner records inputs separately,
    /// so this is `None` for other files.
    pub fn inputs(&self) -> Option<&[u8]> {
        let has_inputs = !matches!(self.current_frame()?, RecordKind::Frame | RecordKind::Refused);
        has_inputs.then_some(&self.inputs_body)
    }

    /// Whether a read has failed since the last seek.
    #[cfg(feature = "runner")]
    pub fn is_stopped(&self) -> bool {
        self.status == ReaderStatus::Stopped
    }

    /// Whether the frame that was read last has a record of its inputs but none of its events, because its
    /// tick never ended.
    pub fn is_unfinished(&self) -> bool {
        self.current_frame() == Some(RecordKind::Inputs)
    }

    fn current_frame(&self) -> Option<RecordKind> {
        self.last_frame.filter(|_| self.status != ReaderStatus::Stopped)
    }

    /// Whether a checkpoint came right before the frame read last.
    pub fn follows_checkpoint(&self) -> bool {
        self.follows_checkpoint
    }

    /// Whether a runner's `Jump` checkpoint, as for a load or a restart, came directly before the frame that
    /// was read last.
    pub fn follows_jump(&self) -> bool {
        self.last_jump.is_some_and(|frame| frame + 1 == self.frames)
    }

    /// Returns how many events had become readable in each queue before the frame that was read last, in the
    /// order of the schema. A file has these numbers only if a `Recorder` or a `FlightRecorder` wrote it, and
    /// only where they do not continue from the frame before, as after loading a save.
    pub fn queue_positions(&self) -> Option<Vec<u64>> {
        postcard::from_bytes(&self.positions_body).ok()
    }

    /// Wraps an error with the number of the frame that was read last.
    pub fn in_frame(&self, error: CodecError) -> RecordingError {
        RecordingError::Frame { frame: self.frames.saturating_sub(1), error }
    }

    fn reason(&self) -> String {
        String::from_utf8_lossy(&self.frame_body).into_owned()
    }
}
