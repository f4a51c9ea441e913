//! Writes a recording's header, frames, checkpoints, indexes and end mark.

use std::io::{self, Write};

use super::framing::{Format, PREFIX_LEN, Position, RecordKind};
use super::header::Header;
use super::index::Index;
use crate::encoding::error::{CodecError, CodecErrorKind};
use crate::record::error::RecordingError;

/// Writes the records of a file, and buffers nothing.
pub struct FileWriter<W> {
    writer: W,
    /// The position of the next record.
    position: Position,
    /// The index record to write before the next checkpoint or the end mark. Its `frame` also serves as the
    /// frame counter.
    index: Index,
    checkpoints: u64,
    /// The offsets and checksums of some frame records, each at least twice as far from the first as the one
    /// before. They go into the last index, so that a reader can check that the index belongs to this file.
    landmarks: heapless::Vec<(u64, u32), 64>,
    /// The offset and the checksum of the latest frame record, which `finish` adds to `landmarks` in the last
    /// index.
    last_frame: Option<(u64, u32)>,
    /// Whether a write has failed or panicked. It may have left part of a record, and nothing after that
    /// could be read, so nothing more is written.
    is_stopped: bool,
}

impl<W: Write> FileWriter<W> {
    pub fn start(mut writer: W, header: &Header) -> Result<Self, RecordingError> {
        let (bytes, position) = header.to_bytes()?;
        writer.write_all(&bytes)?;
        writer.flush()?;
        let (mut index, landmarks) = (Index::default(), heapless::Vec::new());
        index.frame = header.first_frame;
        Ok(Self {
            writer,
            position,
            index,
            checkpoints: 0,
            landmarks,
            last_frame: None,
            is_stopped: false,
        })
    }

    pub fn check_running(&self) -> Result<(), RecordingError> {
        if self.is_stopped { Err(RecordingError::Stopped) } else { Ok(()) }
    }

    /// Writes a frame or a part of one. The first `PREFIX_LEN` bytes of `record` are overwritten with the
    /// record's prefix.
    pub fn frame(&mut self, kind: RecordKind, record: &mut [u8]) -> Result<(), RecordingError> {
        let offset = self.position.offset;
        self.write_whole(kind, record)?;
        let landmark = (offset, self.position.chain);
        let first = self.landmarks.first().map_or(offset, |&(first, _)| first);
        if self.landmarks.last().is_none_or(|&(last, _)| (offset - first) / 2 >= last - first) {
            // The 64 slots cannot run out, since each entry is at least twice as far from the first as the
            // one before, and offsets are `u64`s.
            _ = self.landmarks.push(landmark);
        }
        self.last_frame = Some(landmark);
        self.index.frame += u64::from(kind.starts_frame());
        Ok(())
    }

    /// Writes an index and then a checkpoint. The caller must have checked that `state` is within the size
    /// limit for this `kind` of record.
    pub fn checkpoint(&mut self, kind: RecordKind, state: &[u8]) -> Result<(), RecordingError> {
        let index = self.write_index()?;
        let (prefix, end) = Format::seal(kind, self.position, state);
        self.write(&prefix)?;
        self.write(state)?;
        self.position = end;
        self.checkpoints += 1;
        self.index.link_back_to(self.checkpoints, index);
        Ok(())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }

    pub fn finish(mut self) -> Result<W, RecordingError> {
        self.index.landmarks = self.landmarks.iter().copied().chain(self.last_frame).collect();
        let Position { offset, chain } = self.write_index()?;
        let mut record =
            [&[0; PREFIX_LEN][..], &offset.to_le_bytes(), &chain.to_le_bytes()].concat();
        self.write_whole(RecordKind::End, &mut record)?;
        self.flush()?;
        Ok(self.writer)
    }

    /// Writes the current index as a record, and returns the position of that record.
    fn write_index(&mut self) -> Result<Position, RecordingError> {
        let position = self.position;
        let record = postcard::to_extend(&self.index, vec![0; PREFIX_LEN]);
        self.write_whole(RecordKind::Index, &mut record.expect("an index is plain data"))?;
        Ok(position)
    }

    fn write_whole(&mut self, kind: RecordKind, record: &mut [u8]) -> Result<(), RecordingError> {
        let (prefix, end) = Format::seal(kind, self.position, &record[PREFIX_LEN..]);
        record[..PREFIX_LEN].copy_from_slice(&prefix);
        self.write(record).map(|()| self.position = end)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), RecordingError> {
        self.check_running()?;
        self.is_stopped = true;
        self.writer.write_all(bytes)?;
        self.is_stopped = false;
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

/// Fails if a packet's length does not fit in the 32 bits that a record has for it, which can happen if the
/// limits are set very high.
#[inline]
pub fn check_packet_len(len: usize) -> Result<(), CodecError> {
    u32::try_from(len).map(drop).map_err(|_| CodecError::over_limit("bytes", u32::MAX as usize))
}
