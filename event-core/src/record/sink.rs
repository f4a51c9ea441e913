//! The one way from a recorder or a runner to a file or a tape.

use std::io::Write;

use super::error::RecordingError;
use super::file::{FileWriter, MAX_REASON_BYTES, PREFIX_LEN, RecordKind};
use crate::encoding::error::CodecError;

type SinkResult = Result<(), RecordingError>;

/// Where records go. `number` is that of the next frame to start.
pub trait Sink {
    /// Refuses a frame or a checkpoint of `len` bytes that it has no room for.
    fn admit(&self, _kind: RecordKind, _len: usize) -> Result<(), CodecError> {
        Ok(())
    }
    /// Takes a frame, a part of one or the mark of a refused one, whose first `PREFIX_LEN` bytes are
    /// left free.
    fn frame(&mut self, number: u64, kind: RecordKind, record: &mut [u8]) -> SinkResult;
    /// Takes the state before the frame `number`.
    fn checkpoint(&mut self, number: u64, kind: RecordKind, state: &[u8]) -> SinkResult;
}

/// Numbers the frames on their way to a sink.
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

    /// Marks the place of a frame that is missing.
    #[cold]
    pub fn refuse(&mut self, reason: &str) -> SinkResult {
        self.frame(RecordKind::Refused, &mut refusal(reason))
    }

    pub fn checkpoint(&mut self, kind: RecordKind, state: &[u8]) -> SinkResult {
        self.sink.checkpoint(self.frames, kind, state)
    }
}

/// The record that marks a refused frame.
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
