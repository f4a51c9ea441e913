//! Turns a game's frames into records, for a file or for a flight recorder.

use core::mem;

use super::error::RecordingError;
use super::file::{MAX_STATE_BYTES, PREFIX_LEN, RecordKind, check_len, check_packet_len};
use super::frame_check::{Fault, FrameCheck};
use super::sink::{Dispatcher, Sink};
use crate::catalog::SerdeRegistry;
use crate::encoding::error::CodecError;
use crate::encoding::limits::Limits;
use crate::frames::FrameCodec;
use crate::registry::Registry;
use crate::schema::Schema;

/// The part that `Recorder` and `FlightRecorder` share. It checks and encodes each frame, and passes the
/// record to a sink of type `K`.
pub struct Capture<R: Registry, K> {
    pub codec: FrameCodec<R>,
    pub output: Dispatcher<K>,
    check: FrameCheck,
    record: Vec<u8>,
    /// Whether a panic interrupted the encoding of the last frame. Unless that frame is recorded again, it
    /// must be marked as refused.
    is_interrupted: bool,
    /// Whether a checkpoint came after the last frame.
    follows_checkpoint: bool,
}

impl<R: SerdeRegistry, K> Capture<R, K> {
    pub fn new(
        open: impl FnOnce(&Schema) -> Result<K, RecordingError>,
    ) -> Result<Self, RecordingError> {
        let codec = FrameCodec::new(Limits::FOR_RECORDINGS)?;
        let output = Dispatcher { sink: open(codec.schema())?, frames: 0 };
        let check = FrameCheck::new(0..codec.table.len());
        Ok(Self {
            codec,
            output,
            check,
            record: Vec::new(),
            is_interrupted: false,
            follows_checkpoint: false,
        })
    }
}

impl<R: Registry, K: Sink> Capture<R, K> {
    /// If a panic kept the last frame from being recorded, and the frame is not yet marked as refused,
    /// returns the reason to mark it with.
    pub fn unmarked_hole(&self) -> Option<&'static str> {
        self.is_interrupted.then_some("a panic interrupted its encoding")
    }

    pub fn frame(&mut self, events: &R) -> Result<(), RecordingError> {
        let mut checked = match self.check.check(&self.codec, events) {
            // Passing the same frame twice is allowed if a panic interrupted the first attempt to encode it.
            Err(Fault::Repeated(_)) if self.is_interrupted => self.check.check_inputs(&self.codec),
            Err(Fault::Repeated(error)) => {
                return Err(RecordingError::Frame { frame: self.output.frames, error });
            }
            Err(Fault::Unreplayable(error)) => {
                self.mark_interrupted()?;
                Err(error)
            }
            Ok(()) => self.mark_interrupted().map(Ok)?,
        };
        if mem::take(&mut self.follows_checkpoint) && self.check.has_jumped {
            self.put_positions()?;
        }
        if checked.is_ok() {
            checked = self.encode(events);
        }
        match checked {
            Ok(()) => self.output.frame(RecordKind::Frame, &mut self.record),
            Err(error) => {
                let frame = self.output.frames;
                self.mark_refused(&error.to_string())?;
                Err(RecordingError::Frame { frame, error })
            }
        }
    }

    pub fn checkpoint(&mut self, state: &[u8]) -> Result<(), RecordingError> {
        self.mark_interrupted()?;
        let admitted = check_len(state.len(), MAX_STATE_BYTES)
            .and_then(|()| self.output.sink.admit(RecordKind::Checkpoint, state.len()));
        admitted
            .map_err(|error| RecordingError::Checkpoint { frame: self.output.frames, error })?;
        self.check.restart();
        self.follows_checkpoint = true;
        self.output.checkpoint(RecordKind::Checkpoint, state)
    }

    /// Marks the last frame as refused if a panic interrupted its encoding.
    pub fn mark_interrupted(&mut self) -> Result<(), RecordingError> {
        let Some(reason) = self.unmarked_hole() else { return Ok(()) };
        self.is_interrupted = false;
        self.mark_refused(reason)
    }

    /// Records how many events each queue had made readable before this frame. This is for a frame that comes
    /// after a checkpoint and does not follow the frame before. A replay whose own queues have other counts
    /// then knows that it must restore that checkpoint.
    fn put_positions(&mut self) -> Result<(), RecordingError> {
        self.record.resize(PREFIX_LEN, 0);
        self.check.append_positions(&mut self.record);
        self.output.frame(RecordKind::QueuePositions, &mut self.record)
    }

    /// Encodes the readable events into `self.record`, and checks that the sink admits a frame of that size.
    fn encode(&mut self, events: &R) -> Result<(), CodecError> {
        self.record.resize(PREFIX_LEN, 0);
        self.is_interrupted = true;
        let encoded = self.codec.append(events, &[], &mut self.record);
        self.is_interrupted = false;
        encoded?;
        let len = self.record.len() - PREFIX_LEN;
        check_packet_len(len)?;
        self.output.sink.admit(RecordKind::Frame, len)
    }

    #[cold]
    fn mark_refused(&mut self, reason: &str) -> Result<(), RecordingError> {
        // Free the buffer, which a frame that was over the limit may have made very large.
        self.record = Vec::new();
        self.output.refuse(reason)
    }
}
