//! The start of a recording: a fixed preamble that identifies the format, and then a record with the schema
//! and the metadata.

use alloc::collections::BTreeMap;
use std::io::Read;

use super::framing::{Format, Position, RecordKind};
use super::index::MAX_FRAME;
use super::source::{Body, Source};
use crate::encoding::error::{CodecError, CodecErrorKind};
use crate::record::error::RecordingError;
use crate::schema::{MAX_SCHEMA_BYTES, Schema};

/// The first bytes of every recording. The byte with its high bit set and the line ending reveal a transfer
/// that changed the file as if it were text.
const MAGIC: [u8; 8] = *b"\x89EVLOG\r\n";
pub const PREAMBLE_LEN: usize = 16;

/// The metadata key under which a `Rollback`'s crash report has the number of its first unconfirmed frame.
pub const FIRST_GUESS_KEY: &str = "event-core.first-guess";

pub type Metadata = BTreeMap<String, String>;

pub struct Header {
    pub format: Format,
    pub schema: Schema,
    pub metadata: Metadata,
    /// The number of the recording's first frame. It is always 0 in format 1.
    pub first_frame: u64,
}

impl Header {
    pub fn new(schema: &Schema, metadata: &[(&str, &str)], first_frame: u64) -> Self {
        let metadata = metadata.iter().map(|&(key, value)| (key.into(), value.into())).collect();
        Self { format: Format::Four, schema: schema.clone(), metadata, first_frame }
    }

    /// Returns the bytes with which a file starts, and the position of the record after them. The bytes are
    /// read back first, so that no file is written whose header a reader would refuse.
    pub fn to_bytes(&self) -> Result<(Vec<u8>, Position), RecordingError> {
        let fields = (self.first_frame, self.schema.to_compact_json(), &self.metadata);
        let body = postcard::to_extend(&fields, Vec::new()).map_err(malformed)?;
        check_len(body.len())?;

        let start = Position { offset: PREAMBLE_LEN as u64, chain: 0 };
        let (prefix, end) = Format::seal(RecordKind::Header, start, &body);
        let bytes = [&preamble(Format::Four as u32), &prefix[..], &body].concat();
        match Self::read(bytes.as_slice()) {
            Ok(_) => Ok((bytes, end)),
            Err(error) => Err(RecordingError::Header(CodecError::unsupported(format_args!(
                "no reader could open it: {error}"
            )))),
        }
    }

    /// Reads the start of a file: the magic bytes, the format version and the header. Also returns the
    /// stream, positioned at the record after the header.
    pub fn read<Rd: Read>(reader: Rd) -> Result<(Self, Source<Rd>), RecordingError> {
        let (mut source, mut bytes) = Source::new(reader, PREAMBLE_LEN)?;
        let format = check_preamble(&bytes)?;
        let prefix = source.peek(format, 0).map_err(|failure| failure.after(0))?;
        if format != Format::One && prefix.kind != RecordKind::Header {
            return Err(RecordingError::Corrupt { frames: 0 });
        }
        check_len(prefix.len as usize)?;
        (source.read_body(prefix, Body::Keep, &mut bytes)).map_err(|failure| failure.after(0))?;

        let (first_frame, fields) = match format {
            Format::One => (0, bytes.as_slice()),
            _ => postcard::take_from_bytes(&bytes).map_err(malformed)?,
        };
        if first_frame > MAX_FRAME {
            return Err(RecordingError::Corrupt { frames: 0 });
        }
        let (schema, metadata): (&str, _) = postcard::from_bytes(fields).map_err(malformed)?;
        Ok((Self { format, schema: Schema::from_json(schema)?, metadata, first_frame }, source))
    }
}

fn malformed(error: postcard::Error) -> RecordingError {
    RecordingError::Header(CodecError::postcard(error))
}

fn check_len(len: usize) -> Result<(), RecordingError> {
    if len <= MAX_SCHEMA_BYTES {
        return Ok(());
    }
    let message = format!(
        "the schema and the metadata take {len} bytes, over the limit of {MAX_SCHEMA_BYTES}"
    );
    Err(RecordingError::Header(CodecError::new(CodecErrorKind::OverLimit, message)))
}

/// Returns the first 16 bytes of a file: the magic bytes, the format version, and a checksum of both. Every
/// future format will start this way too.
fn preamble(format: u32) -> Vec<u8> {
    let mut bytes = [&MAGIC[..], &format.to_le_bytes()].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Whether a file that starts with these bytes is a recording, even a damaged one. Only the first 16 bytes
/// are looked at.
#[must_use]
pub fn is_recording(start: &[u8]) -> bool {
    // The checksum is computed from the correct magic bytes. If it matches, the file is a recording even
    // though its own magic bytes are damaged.
    has_magic(start) || checked_format(start).is_some()
}

fn has_magic(bytes: &[u8]) -> bool {
    !bytes.is_empty() && MAGIC.iter().zip(bytes).all(|(expected, found)| expected == found)
}

/// Returns the format version from a file's first 16 bytes, if the checksum there is right for that version
/// and the correct magic bytes. The file's own magic bytes are ignored, since they may be damaged.
fn checked_format(bytes: &[u8]) -> Option<u32> {
    let tail = bytes.get(MAGIC.len()..PREAMBLE_LEN)?;
    let format = u32::from_le_bytes(*tail.first_chunk()?);
    (preamble(format)[MAGIC.len()..] == *tail).then_some(format)
}

fn check_preamble(bytes: &[u8]) -> Result<Format, RecordingError> {
    match checked_format(bytes).filter(|_| has_magic(bytes)) {
        Some(1) => Ok(Format::One),
        Some(2) => Ok(Format::Two),
        Some(3) => Ok(Format::Three),
        Some(4) => Ok(Format::Four),
        Some(found @ 5..) => Err(RecordingError::NewerFormat { found }),
        _ if bytes.is_empty() => Err(RecordingError::Empty),
        _ if !is_recording(bytes) => Err(RecordingError::NotARecording),
        _ if bytes.len() < PREAMBLE_LEN => Err(RecordingError::Truncated { frames: 0 }),
        _ => Err(RecordingError::Corrupt { frames: 0 }),
    }
}
