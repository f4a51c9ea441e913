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

/// The destinations of a runner's records: the memory for crash reports, and a file if there is one. Writing
/// to the memory never fails. So any error from writing a record is the file's, and the file is then dropped.
pub struct Outputs {
    pub reporter: Reporter,
    pub file: Option<RecordingFile>,
    /// Whether the memory for crash reports may grow to fit a frame. It is `false` while checkpoints are
    /// failing, since the memory keeps every frame since the last checkpoint, and would then grow without
    /// bound.
    pub may_grow: bool,
    /// The capacity of the memory for crash reports in bytes, duplicated here so that it can be read without
    /// taking the reporter's lock.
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

    /// Calls `write` with the file, if there is one, and drops the file if that fails. The file is flushed
    /// each time, since a buffered writer would otherwise lose the very frame that kills the process.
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
        // If the tape (the ring buffer for crash reports) cannot grow, `put_frame` drops the record, and
        // notes the overflow.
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
