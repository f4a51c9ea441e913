//! Decides what a runner records, and when it needs a checkpoint. Nothing here stops the game. Each
//! failure is kept for the runner to return.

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

/// The memory has room for two checkpoints, each with as many bytes of frames.
const PARTS: usize = 4;

pub struct Journal {
    output: Dispatcher<Outputs>,
    pub failures: Failures,
    pub schedule: CheckpointSchedule,
    pub continuity: Continuity,
    /// The number of the frame that follows the last checkpoint.
    checkpoint_frame: u64,
    checkpoint_len: usize,
    bytes_since_checkpoint: usize,
}

/// Whether a replay of the records so far comes to the game's state.
#[derive(Clone, Copy, PartialEq)]
pub enum Continuity {
    Whole,
    /// The game has jumped, so a replay must restore the next checkpoint. Frames before that are marked as refused.
    Broken,
    /// The game has jumped, and no frame is recorded until a load, a restart or a new file asks for a checkpoint.
    Paused,
}

impl Journal {
    /// A journal that waits for its first checkpoint, which comes before `frame`.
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

    pub fn set_memory(&mut self, bytes: usize) {
        let bytes = bytes.max(memory_for(self.checkpoint_len));
        if let Err(error) = self.output.sink.resize(bytes) {
            let message = format!("the runner cannot have {bytes} bytes of memory");
            self.failures.push(io::Error::new(error.kind(), message).into());
        }
    }

    /// Notes that the state has changed in a way that no replay would follow.
    pub fn jump(&mut self) {
        if self.continuity == Continuity::Whole {
            self.continuity = Continuity::Broken;
            self.reporter().memory().awaits_checkpoint = true;
        }
        self.schedule.hurry();
    }

    /// Records nothing more until the next jump, unless there is a file.
    pub fn pause(&mut self) {
        if self.output.sink.file.is_none() {
            self.jump();
            self.reporter().memory().tape.end_here();
            self.continuity = Continuity::Paused;
            self.schedule.pause();
        }
    }

    pub fn checkpoint(&mut self, state: Result<&[u8], CodecError>) {
        let frame = self.frame();
        match state.and_then(|state| self.make_room_for_checkpoint(state.len()).map(|()| state)) {
            Ok(state) => {
                let is_whole = self.continuity == Continuity::Whole;
                let kind = if is_whole { RecordKind::Periodic } else { RecordKind::Jump };
                (self.continuity, self.bytes_since_checkpoint) = (Continuity::Whole, 0);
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

    /// Reports that the last checkpoint, which is already recorded, has turned out not to open.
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

    #[inline]
    fn dispatch(&mut self, kind: RecordKind, record: &mut [u8]) {
        self.output.sink.may_grow = !self.schedule.is_failing();
        self.bytes_since_checkpoint = self.bytes_since_checkpoint.saturating_add(record.len());
        if let Err(error) = self.output.frame(kind, record) {
            // Only the file failed. Memory has the frame, so it counts.
            self.output.frames += u64::from(kind.starts_frame());
            self.failures.push(error);
        }
        if self.bytes_since_checkpoint > self.output.sink.capacity() / PARTS {
            self.schedule.hurry();
        }
    }

    /// Whether there is a file, and frames came after the last checkpoint.
    pub fn has_open_stretch(&self) -> bool {
        self.output.sink.file.is_some() && self.bytes_since_checkpoint > 0
    }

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
        if self.continuity != Continuity::Whole {
            self.continuity = Continuity::Broken;
            self.schedule.hurry();
        }
        Ok(())
    }

    /// Lets a replay of the file check the last state before a jump or the end.
    pub fn close_stretch(&mut self, state: &[u8]) {
        if self.continuity == Continuity::Whole {
            let packed = pack_checkpoint(self.frame(), state);
            let written = (self.output.sink)
                .write_to_file(|file| file.checkpoint(RecordKind::Periodic, &packed));
            self.keep_failure(written);
        }
    }

    /// If the tick of a guess has panicked, the file says so, since a clean end would hide the crash.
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
    /// The inputs count the frame, whether or not its tick ends.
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

/// The tape needs a few bytes of its own for a record.
fn memory_for(checkpoint_len: usize) -> usize {
    PARTS * (checkpoint_len + PREFIX_LEN)
}
