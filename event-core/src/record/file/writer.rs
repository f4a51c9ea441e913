use std::io::{self, Write};

use super::framing::{Format, PREFIX_LEN, RecordKind};
use super::header::Header;
use super::index::Index;
use crate::encoding::error::{CodecError, CodecErrorKind};
use crate::record::error::RecordingError;

/// Writes the records of a file, and buffers nothing.
pub struct FileWriter<W> {
    writer: W,
    /// How many bytes were written.
    offset: u64,
    /// What the next checkpoint or the end mark is preceded by. It counts the frames.
    index: Index,
    checkpoints: u64,
    /// A failed write may have left part of a record, and nothing after that could be read.
    is_stopped: bool,
}

impl<W: Write> FileWriter<W> {
    pub fn start(mut writer: W, header: &Header) -> Result<Self, RecordingError> {
        let bytes = header.to_bytes()?;
        writer.write_all(&bytes)?;
        writer.flush()?;
        let (offset, mut index) = (bytes.len() as u64, Index::default());
        index.frame = header.first_frame;
        Ok(Self { writer, offset, index, checkpoints: 0, is_stopped: false })
    }

    pub fn check_running(&self) -> Result<(), RecordingError> {
        if self.is_stopped { Err(RecordingError::Stopped) } else { Ok(()) }
    }

    /// Writes a frame or a part of one, whose first `PREFIX_LEN` bytes are left free.
    pub fn frame(&mut self, kind: RecordKind, record: &mut [u8]) -> Result<(), RecordingError> {
        self.write_whole(kind, record)?;
        self.index.frame += u64::from(kind.starts_frame());
        Ok(())
    }

    /// For a state within the limit of its kind.
    pub fn checkpoint(&mut self, kind: RecordKind, state: &[u8]) -> Result<(), RecordingError> {
        let offset = self.write_index()?;
        self.write(&Format::seal(kind, self.offset, state))?;
        self.write(state)?;
        self.checkpoints += 1;
        self.index.link_back_to(self.checkpoints, offset);
        Ok(())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }

    pub fn finish(mut self) -> Result<W, RecordingError> {
        let mut record = vec![0; PREFIX_LEN];
        record.extend(self.write_index()?.to_le_bytes());
        self.write_whole(RecordKind::End, &mut record)?;
        self.flush()?;
        Ok(self.writer)
    }

    /// Returns its offset.
    fn write_index(&mut self) -> Result<u64, RecordingError> {
        let offset = self.offset;
        let record = postcard::to_extend(&self.index, vec![0; PREFIX_LEN]);
        self.write_whole(RecordKind::Index, &mut record.expect("an index is plain data"))?;
        Ok(offset)
    }

    fn write_whole(&mut self, kind: RecordKind, record: &mut [u8]) -> Result<(), RecordingError> {
        let (prefix, body) = record.split_at_mut(PREFIX_LEN);
        prefix.copy_from_slice(&Format::seal(kind, self.offset, body));
        self.write(record)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), RecordingError> {
        self.check_running()?;
        self.is_stopped = true;
        self.writer.write_all(bytes)?;
        self.is_stopped = false;
        self.offset += bytes.len() as u64;
        Ok(())
    }
}

pub fn check_len(len: usize, limit: usize) -> Result<(), CodecError> {
    if len <= limit {
        return Ok(());
    }
    let message = format!("its {len} bytes are over the limit of {limit}");
    Err(CodecError::new(CodecErrorKind::OverLimit, message))
}

/// A record has 32 bits for its length, however high the limits are set.
#[inline]
pub fn check_packet_len(len: usize) -> Result<(), CodecError> {
    u32::try_from(len).map(drop).map_err(|_| CodecError::over_limit("bytes", u32::MAX as usize))
}
