//! Decides what a runner records, and when it needs a checkpoint.
//!
//! A replay starts from a checkpoint and runs the recorded frames after it. So a frame is worth recording
//! only if a replay can reach the state before that frame. That stops being true when the game jumps, as on a
//! load, or when a frame's inputs cannot be recorded. The journal tracks this as its `Continuity`, and asks
//! for an early checkpoint, from which a replay can continue.
//!
//! Nothing here stops the game. Each failure is kept in `Failures`, for the runner to return later.

use std::io::{self, Write};

use super::failures::Failures;
use super::game::FrameLog;
use super::outputs::Outputs;
use super::reporter::{NO_CHECKPOINT, Reporter};
use super::schedule::CheckpointSchedule;
use crate::encoding::error::CodecError;
use crate::record::RecordingError;
use crate::record::file::{FileWriter, Header, PREFIX_LEN, RecordKind};
use crate::record::sink::{Dispatcher, refusal};
use crate::schema::Schema;
use crate::state::save_file::pack_checkpoint;

/// The memory for crash reports is at least this many times as large as a checkpoint. That is room for two
/// checkpoints, each followed by frames that take as many bytes as it does. A checkpoint is taken early once
/// the frames since the last one fill `1 / MEMORY_PARTS` of the memory.
const MEMORY_PARTS: usize = 4;

/// Sends a runner's frames and checkpoints to its memory for crash reports and to its file, and tracks
/// whether a replay of them would reach the game's current state.
pub struct Journal {
    output: Dispatcher<Outputs>,
    pub failures: Failures,
    pub schedule: CheckpointSchedule,
    pub continuity: Continuity,
    /// The number of the frame that follows the last checkpoint.
    checkpoint_frame: u64,
    /// The uncompressed size of the last checkpoint, in bytes.
    checkpoint_len: usize,
    /// The total size of the frame records since the last checkpoint.
    bytes_since_checkpoint: usize,
}

/// Whether a replay of the records so far would reach the game's current state.
#[derive(Clone, Copy, PartialEq)]
pub enum Continuity {
    /// A replay would reach the current state, so frames are recorded as usual.
    Whole,
    /// A replay would not reach the current state, because the game has just started or been replaced (as by
    /// a load), or a frame could not be recorded. A replay must restore the next checkpoint. Until that is
    /// taken, each frame is recorded only as a note that it was refused.
    Broken,
    /// A playtest has replaced the game, and has switched recording off to run faster. Frames are only
    /// counted, until a load, a restart or a new file asks for a checkpoint.
    Paused,
}

impl Journal {
    /// Creates a journal whose next frame has the number `frame`. It needs a checkpoint before it can record
    /// any frame.
    pub fn new(schema: &Schema, frame: u64) -> Result<Self, RecordingError> {
        Ok(Self {
            output: Dispatcher { sink: Outputs::new(schema)?, frames: frame },
            failures: Failures::default(),
            schedule: CheckpointSchedule::new(),
            continuity: Continuity::Broken,
            checkpoint_frame: frame,
            checkpoint_len: 0,
            bytes_since_checkpoint: 0,
        })
    }

    /// The number of the next frame.
    #[inline]
    pub fn frame(&self) -> u64 {
        self.output.frames
    }

    pub fn reporter(&self) -> &Reporter {
        &self.output.sink.reporter
    }

    /// Resizes the memory for crash reports to `bytes`, or to the least that the last checkpoint needs if
    /// that is more.
    pub fn set_memory(&mut self, bytes: usize) {
        let bytes = bytes.max(memory_for(self.checkpoint_len));
        if let Err(error) = self.output.sink.resize(bytes) {
            let message = format!("the runner cannot have {bytes} bytes of memory");
            self.failures.push(io::Error::new(error.kind(), message).into());
        }
    }

    /// Notes that the game has changed in a way that a replay of the records would not reproduce, as on a
    /// load, and asks for a checkpoint before the next frame.
    pub fn jump(&mut self) {
        if self.continuity == Continuity::Whole {
            self.continuity = Continuity::Broken;
            self.reporter().memory().awaits_checkpoint = true;
        }
        self.schedule.hurry();
    }

    /// Stops recording until the next call of `jump` or `start_file` leads to a checkpoint. It does nothing
    /// if the runner is recording to a file.
    pub fn pause(&mut self) {
        if self.output.sink.file.is_none() {
            self.jump();
            self.reporter().memory().tape.end_here();
            self.continuity = Continuity::Paused;
            self.schedule.pause();
        }
    }

    /// Records a checkpoint before the next frame. `state` is its uncompressed contents, or else the error
    /// that kept it from being taken. After an error, another attempt is scheduled.
    pub fn checkpoint(&mut self, state: Result<&[u8], CodecError>) {
        let frame = self.frame();
        match state.and_then(|state| self.make_room_for_checkpoint(state.len()).map(|()| state)) {
            Ok(state) => {
                let is_whole = self.continuity == Continuity::Whole;
                let kind = if is_whole { RecordKind::Periodic } else { RecordKind::Jump };
                self.continuity = Continuity::Whole;
                self.bytes_since_checkpoint = 0;
                self.checkpoint_frame = frame;
                self.failures.note_good_checkpoint();
                self.schedule.succeeded(frame);
                let written = self.output.checkpoint(kind, state);
                self.keep_failure(written);
            }
            Err(error) => {
                self.schedule.failed(frame);
                self.failures.in_checkpoint(frame, error);
            }
        }
    }

    /// Keeps the error of a delayed check (a spot check) that has found that the last checkpoint does not
    /// load. That checkpoint has already been recorded, and stays in the recording.
    pub fn last_checkpoint_failed(&mut self, error: CodecError) {
        self.failures.in_checkpoint(self.checkpoint_frame, error);
    }

    fn make_room_for_checkpoint(&mut self, len: usize) -> Result<(), CodecError> {
        if memory_for(len) > self.output.sink.capacity() {
            self.output.sink.resize(memory_for(len)).map_err(CodecError::invalid)?;
        }
        self.checkpoint_len = len;
        Ok(())
    }

    /// Writes one record of a frame to the memory for crash reports and to the file. It asks for an early
    /// checkpoint if the frames since the last one take too much of the memory.
    #[inline]
    fn dispatch(&mut self, kind: RecordKind, record: &mut [u8]) {
        self.output.sink.may_grow = !self.schedule.is_failing();
        self.bytes_since_checkpoint = self.bytes_since_checkpoint.saturating_add(record.len());
        if let Err(error) = self.output.frame(kind, record) {
            // Only the file has failed, and the memory for crash reports has the record. `output.frame` does
            // not count a frame after an error, so count it here.
            self.output.frames += u64::from(kind.starts_frame());
            self.failures.push(error);
        }
        if self.bytes_since_checkpoint > self.output.sink.capacity() / MEMORY_PARTS {
            self.schedule.hurry();
        }
    }

    /// Returns whether the runner records to a file, and has recorded frames since the last checkpoint. A
    /// replay cannot check the state that those frames led to until another checkpoint is written.
    pub fn has_open_stretch(&self) -> bool {
        self.output.sink.file.is_some() && self.bytes_since_checkpoint > 0
    }

    /// Starts a recording in `writer`, with a first checkpoint whose uncompressed contents are `state`.
    pub fn start_file(
        &mut self,
        writer: Box<dyn Write + Send>,
        header: &Header,
        state: &[u8],
    ) -> Result<(), RecordingError> {
        let mut file = FileWriter::start(writer, header)?;
        file.checkpoint(RecordKind::Jump, &pack_checkpoint(self.frame(), state))?;
        file.flush()?;
        self.output.sink.file = Some(file);
        // The checkpoint above went only to the file, and not to the memory for crash reports. If a replay of
        // that memory would not reach this state, ask for another checkpoint, which also resumes recording if
        // it was paused.
        if self.continuity != Continuity::Whole {
            self.continuity = Continuity::Broken;
            self.schedule.hurry();
        }
        Ok(())
    }

    /// Writes a checkpoint with the contents `state` to the file alone, so that a replay can check the last
    /// state before a load, a restart or the end of the recording. It does nothing if a replay would not
    /// reach that state.
    pub fn close_stretch(&mut self, state: &[u8]) {
        if self.continuity == Continuity::Whole {
            let packed = pack_checkpoint(self.frame(), state);
            let written = (self.output.sink)
                .write_to_file(|file| file.checkpoint(RecordKind::Periodic, &packed));
            self.keep_failure(written);
        }
    }

    /// Finishes the recording file, if there is one. If a `Rollback` has panicked in a frame that was not yet
    /// confirmed, a refused frame that says so is written first, since a clean end would hide the crash.
    pub fn end_file(&mut self) {
        let Some(mut file) = self.output.sink.file.take() else { return };
        let fatal_guess = self.reporter().memory().guesses.unfinished_frame();
        let marked = fatal_guess.map_or(Ok(()), |frame| {
            let reason = format!(
                "it was not yet confirmed when the game panicked in frame {frame}; only the crash \
                 report holds such frames"
            );
            file.frame(RecordKind::Refused, &mut refusal(&reason))
        });
        self.keep_failure(marked.and_then(|()| file.finish().map(drop)));
    }

    fn keep_failure(&mut self, result: Result<(), RecordingError>) {
        result.unwrap_or_else(|error| self.failures.push(error));
    }
}

impl FrameLog for Journal {
    /// Records a frame's inputs or its events after the tick, if a replay can reach that frame. Otherwise the
    /// frame is recorded as refused, or only counted if recording is paused. The frame number advances with
    /// the record of the inputs, so a frame is counted even if its tick never ends.
    #[inline]
    fn put(&mut self, kind: RecordKind, record: &mut [u8]) {
        match (kind, self.continuity) {
            (RecordKind::Refused, _) => {
                self.dispatch(kind, record);
                self.jump();
            }
            (_, Continuity::Whole) => self.dispatch(kind, record),
            (RecordKind::Inputs, Continuity::Broken) => {
                self.dispatch(RecordKind::Refused, &mut refusal(NO_CHECKPOINT));
            }
            (RecordKind::Inputs, Continuity::Paused) => self.output.frames += 1,
            _ => {}
        }
    }

    fn fail(&mut self, frame: u64, error: CodecError) {
        self.failures.in_frame(frame, error);
    }
}

/// Returns the least memory for crash reports that a runner needs for checkpoints of this length.
/// `PREFIX_LEN` allows for the few bytes that are stored with each record.
fn memory_for(checkpoint_len: usize) -> usize {
    MEMORY_PARTS * (checkpoint_len + PREFIX_LEN)
}
