//! Where a runner's records go: always to memory, and to a file if there is one.

use std::io::{self, Write};

use super::reporter::Reporter;
use crate::record::RecordingError;
use crate::record::file::{FileWriter, PREFIX_LEN, RecordKind};
use crate::record::sink::Sink;
use crate::schema::Schema;
use crate::state::save_file::pack_checkpoint;

const DEFAULT_MEMORY: usize = 16 << 20;

pub type RecordingFile = FileWriter<Box<dyn Write + Send>>;

/// Memory takes each record. An error is that of the file, which is then given up.
pub struct Outputs {
    pub reporter: Reporter,
    pub file: Option<RecordingFile>,
    /// Whether the memory may grow to fit a frame. That has a bound only while checkpoints succeed.
    pub may_grow: bool,
    /// That of the reporter's tape, which is read here without a lock.
    capacity: usize,
}

impl Outputs {
    pub fn new(schema: &Schema) -> Result<Self, RecordingError> {
        let reporter = Reporter::new(schema, DEFAULT_MEMORY)?;
        Ok(Self { reporter, file: None, may_grow: true, capacity: DEFAULT_MEMORY })
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn resize(&mut self, capacity: usize) -> io::Result<()> {
        let tape = &mut self.reporter.memory().tape;
        tape.resize(capacity).map(|()| self.capacity = tape.capacity())
    }

    /// It flushes, since a buffer would lose the frame that kills the game.
    #[inline]
    pub fn write_to_file(
        &mut self,
        write: impl FnOnce(&mut RecordingFile) -> Result<(), RecordingError>,
    ) -> Result<(), RecordingError> {
        let Some(file) = &mut self.file else { return Ok(()) };
        write(file).and_then(|()| Ok(file.flush()?)).inspect_err(|_| self.file = None)
    }
}

impl Sink for Outputs {
    #[inline]
    fn frame(&mut self, _: u64, kind: RecordKind, record: &mut [u8]) -> Result<(), RecordingError> {
        let mut memory = self.reporter.memory();
        let needed = memory.tape.needed_for(record.len() - PREFIX_LEN);
        // If it cannot grow, the tape notes that its frames end here.
        if needed > self.capacity && self.may_grow && memory.tape.resize(needed).is_ok() {
            self.capacity = needed;
        }
        memory.tape.put_frame(kind, record);
        drop(memory);
        self.write_to_file(|file| file.frame(kind, record))
    }

    fn checkpoint(
        &mut self,
        number: u64,
        kind: RecordKind,
        state: &[u8],
    ) -> Result<(), RecordingError> {
        let mut memory = self.reporter.memory();
        memory.tape.put_checkpoint(number, kind, state);
        memory.awaits_checkpoint = false;
        drop(memory);
        self.write_to_file(|file| file.checkpoint(kind, &pack_checkpoint(number, state)))
    }
}
