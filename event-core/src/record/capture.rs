//! Turns a game's frames into records, for a file or for a flight recorder.

use core::mem;

use super::error::RecordingError;
use super::file::{
    MAX_REASON_BYTES, MAX_STATE_BYTES, PREFIX_LEN, RecordKind, check_len, check_packet_len,
};
use super::frame_check::{Fault, FrameCheck};
use crate::catalog::SerdeRegistry;
use crate::encoding::error::CodecError;
use crate::encoding::limits::Limits;
use crate::packet::FrameCodec;
use crate::registry::Registry;
use crate::schema::SchemaError;

/// Where records go.
pub trait Sink {
    /// Refuses a frame or a checkpoint of `len` bytes that it has no room for.
    fn admit(&self, kind: RecordKind, len: usize) -> Result<(), CodecError>;
    /// Takes a frame or the mark of a refused one, whose first `PREFIX_LEN` bytes are left free.
    fn frame(
        &mut self,
        number: u64,
        kind: RecordKind,
        record: &mut [u8],
    ) -> Result<(), RecordingError>;
    /// Takes the state before the frame `number`.
    fn checkpoint(&mut self, number: u64, state: &[u8]) -> Result<(), RecordingError>;
}

pub struct Capture<R: Registry> {
    pub codec: FrameCodec<R>,
    check: FrameCheck<R>,
    record: Vec<u8>,
    frames: u64,
    /// Whether a panic cut the last frame short, which is a hole unless that frame comes again.
    is_interrupted: bool,
    /// Whether a checkpoint came after the last frame.
    follows_checkpoint: bool,
}

impl<R: SerdeRegistry> Capture<R> {
    pub fn new() -> Result<Self, SchemaError> {
        let codec = FrameCodec::new(Limits::FOR_RECORDINGS)?;
        let check = FrameCheck::new(codec.table.iter().copied());
        Ok(Self {
            codec,
            check,
            record: Vec::new(),
            frames: 0,
            is_interrupted: false,
            follows_checkpoint: false,
        })
    }
}

impl<R: Registry> Capture<R> {
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Why the last frame is missing, if that is not marked yet.
    pub fn unmarked_hole(&self) -> Option<&'static str> {
        self.is_interrupted.then_some("a panic interrupted its encoding")
    }

    pub fn frame(&mut self, events: &R, sink: &mut impl Sink) -> Result<(), RecordingError> {
        let checked = match self.check.check(events) {
            Err(Fault::Repeated(_)) if self.is_interrupted => self.check.check_inputs(),
            Err(Fault::Repeated(error)) => {
                return Err(RecordingError::Frame { frame: self.frames, error });
            }
            Err(Fault::Unfaithful(error)) => self.mark_interrupted(sink).map(|()| Err(error))?,
            Ok(()) => self.mark_interrupted(sink).map(Ok)?,
        };
        if mem::take(&mut self.follows_checkpoint) && self.check.has_jumped {
            self.put_positions(sink)?;
        }
        match checked
            .and_then(|()| self.encode(events))
            .and_then(|len| sink.admit(RecordKind::Frame, len))
        {
            Ok(()) => self.put(RecordKind::Frame, sink),
            Err(error) => {
                let frame = self.frames;
                self.mark_refused(&error.to_string(), sink)?;
                Err(RecordingError::Frame { frame, error })
            }
        }
    }

    pub fn checkpoint(&mut self, state: &[u8], sink: &mut impl Sink) -> Result<(), RecordingError> {
        self.mark_interrupted(sink)?;
        let admitted = check_len(state.len(), MAX_STATE_BYTES)
            .and_then(|()| sink.admit(RecordKind::Checkpoint, state.len()));
        admitted.map_err(|error| RecordingError::Checkpoint { frame: self.frames, error })?;
        self.check.restart();
        self.follows_checkpoint = true;
        sink.checkpoint(self.frames, state)
    }

    pub fn mark_interrupted(&mut self, sink: &mut impl Sink) -> Result<(), RecordingError> {
        let Some(reason) = self.unmarked_hole() else { return Ok(()) };
        self.is_interrupted = false;
        self.mark_refused(reason, sink)
    }

    /// Lets a replay see that it needs the checkpoint, unless its own queues made the same jump.
    fn put_positions(&mut self, sink: &mut impl Sink) -> Result<(), RecordingError> {
        self.record.resize(PREFIX_LEN, 0);
        let positions = self.check.positions();
        for number in [positions.len() as u64].into_iter().chain(positions) {
            let record = postcard::to_extend(&number, mem::take(&mut self.record));
            self.record = record.expect("a number is plain data");
        }
        sink.frame(self.frames, RecordKind::QueuePositions, &mut self.record)
    }

    /// Returns the length of the packet.
    fn encode(&mut self, events: &R) -> Result<usize, CodecError> {
        self.record.resize(PREFIX_LEN, 0);
        self.is_interrupted = true;
        let encoded = self.codec.append(events, &[], &mut self.record);
        self.is_interrupted = false;
        encoded?;
        let len = self.record.len() - PREFIX_LEN;
        check_packet_len(len).map(|()| len)
    }

    #[cold]
    fn mark_refused(&mut self, reason: &str, sink: &mut impl Sink) -> Result<(), RecordingError> {
        // This also frees what a frame that was too large took.
        self.record = refusal(reason);
        self.put(RecordKind::Refused, sink)
    }

    fn put(&mut self, kind: RecordKind, sink: &mut impl Sink) -> Result<(), RecordingError> {
        sink.frame(self.frames, kind, &mut self.record)?;
        self.frames += 1;
        Ok(())
    }
}

/// The record that marks a refused frame.
pub fn refusal(reason: &str) -> Vec<u8> {
    let len = (0..=MAX_REASON_BYTES).rfind(|&len| reason.is_char_boundary(len)).unwrap_or(0);
    [&[0; PREFIX_LEN], &reason.as_bytes()[..len]].concat()
}
