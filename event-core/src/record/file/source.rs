//! Reads single records from a stream, verifies their checksums, and tracks the position in the recording.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use super::framing::{CHECKSUM_START, Format, PREFIX_LEN, Position, Prefix};
use crate::record::error::RecordingError;

/// How many bytes of a record's body are read at a time when the body is only verified, and not kept.
const PIECE: usize = 64 << 10;

/// Why a record could not be read.
pub enum SourceError {
    Io(io::Error),
    Truncated,
    Corrupt,
}

impl From<io::Error> for SourceError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl SourceError {
    /// Converts this error to the public one. `frames` is the number of the frame that was being read.
    pub fn after(self, frames: u64) -> RecordingError {
        match self {
            Self::Io(error) => RecordingError::Io(error),
            Self::Truncated => RecordingError::Truncated { frames },
            Self::Corrupt => RecordingError::Corrupt { frames },
        }
    }
}

/// What to do with a record's body once its checksum is verified.
#[derive(Clone, Copy, PartialEq)]
pub enum Body {
    Keep,
    Discard,
}

/// A reader that counts the bytes read. A recording need not begin at the start of its stream, and a plain
/// `Read` cannot be asked for its position. So the first seek works out where the recording began, from the
/// stream's position and this count.
struct Counted<Rd> {
    reader: Rd,
    bytes_read: u64,
    /// The offset in the stream at which the recording begins, once a seek has needed it.
    origin: Option<u64>,
}

impl<Rd: Read> Read for Counted<Rd> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.reader.read(bytes).inspect(|&len| self.bytes_read += len as u64)
    }
}

pub struct Source<Rd> {
    reader: BufReader<Counted<Rd>>,
    /// The position of the next record.
    position: Position,
    /// The bytes of the next record's prefix that have been read so far.
    prefix: Vec<u8>,
}

impl<Rd> Source<Rd> {
    pub fn position(&self) -> Position {
        self.position
    }

    /// Whether `peek` found no trace of a record: either the stream had ended, or the prefix was all zeros,
    /// as in a part of a file that was never written.
    pub fn is_at_blank(&self) -> bool {
        self.prefix.is_empty() || self.prefix == [0; PREFIX_LEN]
    }
}

impl<Rd: Read> Source<Rd> {
    /// Creates a source whose first record comes after `len` bytes. Also returns those bytes, which are fewer
    /// if the stream ends early.
    pub fn new(reader: Rd, len: usize) -> io::Result<(Self, Vec<u8>)> {
        let mut reader = BufReader::new(Counted { reader, bytes_read: 0, origin: None });
        let mut bytes = Vec::new();
        append(&mut reader, len, &mut bytes)?;
        let position = Position { offset: len as u64, chain: 0 };
        Ok((Self { reader, position, prefix: Vec::new() }, bytes))
    }

    /// Returns the prefix of the next record. Further calls return the same prefix until `read_body` is
    /// called. Only format 1 uses `number`, the record's number in the file.
    pub fn peek(&mut self, format: Format, number: u64) -> Result<Prefix, SourceError> {
        let missing = PREFIX_LEN - format.prefix_start() - self.prefix.len();
        if append(&mut self.reader, missing, &mut self.prefix)? < missing {
            return Err(SourceError::Truncated);
        }
        let failure =
            if self.is_at_blank() { SourceError::Truncated } else { SourceError::Corrupt };
        format.open(&self.prefix, number, self.position).ok_or(failure)
    }

    /// Reads the body of the record that `peek` found.
    pub fn read_body(
        &mut self,
        mut prefix: Prefix,
        body: Body,
        bytes: &mut Vec<u8>,
    ) -> Result<(), SourceError> {
        let mut left = prefix.len as usize;
        bytes.clear();
        while left > 0 {
            let len = if body == Body::Keep { left } else { left.min(PIECE) };
            bytes.clear();
            if append(&mut self.reader, len, bytes)? < len {
                return Err(SourceError::Truncated);
            }
            prefix.checksum.update(bytes);
            left -= len;
        }
        if prefix.checksum.finalize() != prefix.expected {
            return Err(SourceError::Corrupt);
        }
        let offset = self.position.offset + self.prefix.len() as u64 + u64::from(prefix.len);
        self.position = Position { offset, chain: prefix.chain };
        self.prefix.clear();
        Ok(())
    }

    /// Returns up to `len` bytes that follow the end mark. Do not call `peek` afterwards, since these bytes
    /// are held in the buffer for a prefix.
    pub fn look_past_end(&mut self, len: usize) -> io::Result<&[u8]> {
        append(&mut self.reader, len - self.prefix.len(), &mut self.prefix)?;
        Ok(&self.prefix)
    }

    /// Reads the stream to its end, and returns how many bytes follow the last record.
    pub fn drain(&mut self) -> io::Result<u64> {
        let looked_at = self.prefix.drain(..).len() as u64;
        Ok(looked_at + io::copy(&mut self.reader, &mut io::sink())?)
    }
}

impl<Rd: Read + Seek> Source<Rd> {
    /// Returns the number of bytes from the start of the recording to the end of the stream. This moves the
    /// stream, so the caller must call `move_to` before reading on.
    pub fn len(&mut self) -> io::Result<u64> {
        let origin = self.origin()?;
        Ok(self.reader.get_mut().reader.seek(SeekFrom::End(0))?.saturating_sub(origin))
    }

    /// Returns the stored checksum of the record at `offset`, without verifying it. This moves the stream, so
    /// the caller must call `move_to` before reading on.
    pub fn checksum_at(&mut self, offset: u64) -> io::Result<u32> {
        self.move_to(Position { offset: offset + CHECKSUM_START as u64, chain: 0 })?;
        let mut checksum = [0; 4];
        // Bypass the `BufReader`, which would read thousands of bytes to get these four.
        self.reader.get_mut().read_exact(&mut checksum).map(|()| u32::from_le_bytes(checksum))
    }

    pub fn move_to(&mut self, position: Position) -> io::Result<()> {
        let in_stream = self.origin()?.saturating_add(position.offset);
        self.reader.consume(self.reader.buffer().len());
        self.prefix.clear();
        self.position = position;
        self.reader.get_mut().reader.seek(SeekFrom::Start(in_stream)).map(drop)
    }

    fn origin(&mut self) -> io::Result<u64> {
        let Counted { reader, bytes_read, origin } = self.reader.get_mut();
        match *origin {
            Some(origin) => Ok(origin),
            None => Ok(*origin.insert(reader.stream_position()?.saturating_sub(*bytes_read))),
        }
    }
}

/// Reads up to `len` bytes onto the end of `bytes`, and returns how many it read. It allocates only for bytes
/// that arrive, so a false length in a file cannot cause a huge allocation.
#[inline]
fn append(reader: &mut BufReader<impl Read>, len: usize, bytes: &mut Vec<u8>) -> io::Result<usize> {
    let Some(buffered) = reader.buffer().get(..len) else {
        return reader.take(len as u64).read_to_end(bytes);
    };
    bytes.extend_from_slice(buffered);
    reader.consume(len);
    Ok(len)
}
