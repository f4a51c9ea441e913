//! Where a runner's records go: always to memory, and to a file if there is one. Nothing here stops
//! the game. Each failure is kept for the runner to return.

use std::io::{self, Write};

use super::reporter::Reporter;
use super::save_file::pack;
use super::schedule::Schedule;
use super::state::without_elements;
use crate::encoding::error::CodecError;
use crate::record::RecordingError;
use crate::record::capture::refusal;
use crate::record::file::{FileWriter, Header, PREFIX_LEN, RecordKind};
use crate::schema::Schema;

const DEFAULT_MEMORY: usize = 16 << 20;
/// The memory has room for two checkpoints, each with as many bytes of frames.
const PARTS: usize = 4;

type File = FileWriter<Box<dyn Write + Send>>;

pub struct Journal {
    /// The number of the next frame.
    pub frame: u64,
    pub reporter: Reporter,
    pub schedule: Schedule,
    file: Option<File>,
    checkpoint_len: usize,
    bytes_since_checkpoint: usize,
    /// Whether a replay could not get to the game's state, so that it must restore the next checkpoint.
    pub is_lost: bool,
    /// Whether it is lost, and keeps no frames until the next checkpoint.
    pub is_paused: bool,
    failures: Vec<RecordingError>,
    /// The last frame that failed, and the path of the cause, which can spoil the checkpoint after it too.
    failed_frame: Option<(u64, String)>,
    /// The paths of the causes that were returned since the last checkpoint that succeeded.
    known_causes: Vec<String>,
}

impl Journal {
    pub fn new(schema: &Schema) -> Result<Self, RecordingError> {
        Ok(Self {
            frame: 0,
            reporter: Reporter::new(schema, DEFAULT_MEMORY)?,
            schedule: Schedule::new(),
            file: None,
            checkpoint_len: 0,
            bytes_since_checkpoint: 0,
            is_lost: false,
            is_paused: false,
            failures: Vec::new(),
            failed_frame: None,
            known_causes: Vec::new(),
        })
    }

    pub fn set_memory(&mut self, bytes: usize) {
        let bytes = bytes.max(memory_for(self.checkpoint_len));
        let resized = self.reporter.tape().resize(bytes);
        if let Err(error) = resized {
            let message = format!("the runner cannot have {bytes} bytes of memory");
            self.failures.push(io::Error::new(error.kind(), message).into());
        }
    }

    #[inline]
    pub fn take_failures(&mut self) -> Result<(), RecordingError> {
        match self.failures.len() {
            0 => Ok(()),
            1 => Err(self.failures.remove(0)),
            _ => Err(RecordingError::Several(std::mem::take(&mut self.failures))),
        }
    }

    pub fn fail_frame(&mut self, frame: u64, error: CodecError) {
        // Inputs that cannot be encoded fail once more as the events of their frame.
        let is_same = |known: &RecordingError| matches!(known, RecordingError::Frame { frame: then, error: cause } if (*then, cause) == (frame, &error));
        if !self.failures.iter().any(is_same) {
            self.failed_frame = Some((frame, error.path().to_owned()));
            self.failures.push(RecordingError::Frame { frame, error });
        }
    }

    /// One cause is told once, however many checkpoints it spoils.
    pub fn fail_checkpoint(&mut self, error: CodecError) {
        let is_explained = (self.failed_frame.as_ref())
            .is_some_and(|(frame, path)| frame + 1 == self.frame && path == error.path());
        let cause = without_elements(error.path());
        if !is_explained && !self.known_causes.contains(&cause) {
            self.known_causes.push(cause);
            self.failures.push(RecordingError::Checkpoint { frame: self.frame, error });
        }
    }

    /// Notes that the state has changed in a way that no replay would follow.
    pub fn jump(&mut self) {
        self.is_lost = true;
        self.schedule.hurry();
    }

    /// The same, but unless there is a file, nothing more is recorded until the next jump.
    pub fn jump_and_pause(&mut self) {
        self.jump();
        if self.file.is_none() && !std::mem::replace(&mut self.is_paused, true) {
            self.reporter.tape().end_here();
        }
        if self.is_paused {
            self.schedule.pause();
        }
    }

    pub fn checkpoint(&mut self, state: Result<&[u8], CodecError>) {
        let frame = self.frame;
        match state.and_then(|state| self.make_room_for_checkpoint(state.len()).map(|()| state)) {
            Ok(state) => {
                let kind = if self.is_lost { RecordKind::Jump } else { RecordKind::Periodic };
                self.reporter.tape().put_checkpoint(frame, kind, state);
                (self.is_lost, self.is_paused) = (false, false);
                self.known_causes.clear();
                self.bytes_since_checkpoint = 0;
                self.schedule.succeeded(frame);
                self.write_to_file(|file| file.checkpoint(kind, &pack(frame, state)));
            }
            Err(error) => {
                self.schedule.failed(frame);
                self.fail_checkpoint(error);
            }
        }
    }

    fn make_room_for_checkpoint(&mut self, len: usize) -> Result<(), CodecError> {
        let mut tape = self.reporter.tape();
        if memory_for(len) > tape.capacity() {
            tape.resize(memory_for(len)).map_err(CodecError::invalid)?;
        }
        self.checkpoint_len = len;
        Ok(())
    }

    /// Counts the frame, whether or not its tick ends.
    #[inline]
    pub fn begin_frame(&mut self, inputs: Result<&mut [u8], CodecError>) {
        match inputs {
            Ok(record) if !self.is_lost => self.put(RecordKind::Inputs, record),
            Ok(_) if self.is_paused && self.file.is_none() => {}
            Ok(_) => {
                self.refuse(RecordKind::Refused, "no checkpoint could be taken to start it from");
            }
            Err(error) => {
                self.refuse(RecordKind::Refused, &error.to_string());
                self.fail_frame(self.frame, error);
                self.jump();
            }
        }
        self.frame += 1;
    }

    #[inline]
    pub fn end_frame(&mut self, outcome: Result<&mut [u8], CodecError>) {
        match outcome {
            Ok(_) if self.is_lost => {}
            Ok(record) => self.put(RecordKind::Outcome, record),
            Err(error) => {
                if !self.is_lost {
                    self.refuse(RecordKind::RefusedOutcome, &error.to_string());
                }
                self.fail_frame(self.frame - 1, error);
            }
        }
    }

    #[cold]
    fn refuse(&mut self, kind: RecordKind, reason: &str) {
        self.put(kind, &mut refusal(reason));
    }

    fn put(&mut self, kind: RecordKind, record: &mut [u8]) {
        let mut tape = self.reporter.tape();
        let needed = tape.needed_for(record.len() - PREFIX_LEN);
        // While checkpoints succeed, one follows this frame, so the growth has a bound.
        if needed > tape.capacity() && !self.schedule.is_failing() {
            // If it cannot grow, the tape notes that its frames end here.
            drop(tape.resize(needed));
        }
        tape.put_frame(kind, record);
        self.bytes_since_checkpoint = self.bytes_since_checkpoint.saturating_add(record.len());
        if self.bytes_since_checkpoint > tape.capacity() / PARTS {
            self.schedule.hurry();
        }
        drop(tape);
        self.write_to_file(|file| file.frame(kind, record));
    }

    /// Whether there is a file, and frames came after the last checkpoint.
    pub fn has_open_stretch(&self) -> bool {
        self.file.is_some() && self.bytes_since_checkpoint > 0
    }

    pub fn start_file(
        &mut self,
        writer: Box<dyn Write + Send>,
        header: &Header,
        state: &[u8],
    ) -> Result<(), RecordingError> {
        let mut file = FileWriter::start(writer, header)?;
        file.checkpoint(RecordKind::Jump, &pack(self.frame, state))?;
        file.flush()?;
        self.file = Some(file);
        if self.is_lost {
            self.schedule.hurry();
        }
        Ok(())
    }

    /// Lets a replay of the file check the last state before a jump or the end.
    pub fn close_stretch(&mut self, state: &[u8]) {
        if !self.is_lost {
            let frame = self.frame;
            self.write_to_file(|file| file.checkpoint(RecordKind::Periodic, &pack(frame, state)));
        }
    }

    pub fn end_file(&mut self) {
        if let Some(Err(error)) = self.file.take().map(FileWriter::finish) {
            self.failures.push(error);
        }
    }

    /// It flushes, since a buffer would lose the frame that kills the game.
    #[inline]
    fn write_to_file(&mut self, write: impl FnOnce(&mut File) -> Result<(), RecordingError>) {
        let Some(file) = &mut self.file else { return };
        if let Err(error) = write(file).and_then(|()| Ok(file.flush()?)) {
            self.file = None;
            self.failures.push(error);
        }
    }
}

/// The tape needs a few bytes of its own for a record.
fn memory_for(checkpoint_len: usize) -> usize {
    PARTS * (checkpoint_len + PREFIX_LEN)
}
