//! The interface through which recorders and runners write records, either to a file or to the ring buffer in
//! memory.

use std::io::Write;

use super::error::RecordingError;
use super::file::{FileWriter, MAX_REASON_BYTES, PREFIX_LEN, RecordKind};
use crate::encoding::error::CodecError;

type SinkResult = Result<(), RecordingError>;

/// A destination for records. In each method, `number` is the number of the next frame to start.
pub trait Sink {
    /// Checks that there is room for a frame or a checkpoint of `len` bytes.
    fn admit(&self, _kind: RecordKind, _len: usize) -> Result<(), CodecError> {
        Ok(())
    }
    /// Writes a record that belongs to a frame: all of its events, a part such as its inputs, or the reason
    /// why it was refused. The first `PREFIX_LEN` bytes of `record` are not data, and the sink may overwrite
    /// them with its own prefix.
    fn frame(&mut self, number: u64, kind: RecordKind, record: &mut [u8]) -> SinkResult;
    /// Writes a checkpoint, which holds the state before frame `number`.
    fn checkpoint(&mut self, number: u64, kind: RecordKind, state: &[u8]) -> SinkResult;
}

/// A sink with a frame counter, which gives each record its frame number.
pub struct Dispatcher<K> {
    pub sink: K,
    /// The number of the next frame.
    pub frames: u64,
}

impl<K: Sink> Dispatcher<K> {
    #[inline]
    pub fn frame(&mut self, kind: RecordKind, record: &mut [u8]) -> SinkResult {
        self.sink.frame(self.frames, kind, record)?;
        self.frames += u64::from(kind.starts_frame());
        Ok(())
    }

    /// Writes a record with this reason in place of a frame that could not be recorded.
    #[cold]
    pub fn refuse(&mut self, reason: &str) -> SinkResult {
        self.frame(RecordKind::Refused, &mut refusal(reason))
    }

    pub fn checkpoint(&mut self, kind: RecordKind, state: &[u8]) -> SinkResult {
        self.sink.checkpoint(self.frames, kind, state)
    }
}

/// Builds the record that stands in for a frame that could not be recorded: `PREFIX_LEN` bytes for the sink
/// to fill in, and then the reason, cut to `MAX_REASON_BYTES`.
pub fn refusal(reason: &str) -> Vec<u8> {
    let len = (0..=MAX_REASON_BYTES).rfind(|&len| reason.is_char_boundary(len)).unwrap_or(0);
    [&[0; PREFIX_LEN], &reason.as_bytes()[..len]].concat()
}

impl<W: Write> Sink for FileWriter<W> {
    fn frame(&mut self, _: u64, kind: RecordKind, record: &mut [u8]) -> SinkResult {
        Self::frame(self, kind, record)
    }

    fn checkpoint(&mut self, _: u64, kind: RecordKind, state: &[u8]) -> SinkResult {
        Self::checkpoint(self, kind, state)
    }
}
