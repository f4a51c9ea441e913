//! Everything before the first frame.

use alloc::collections::BTreeMap;
use std::io::Read;

use super::framing::{Format, Position, RecordKind};
use super::index::MAX_FRAME;
use super::source::{Body, Source};
use crate::encoding::error::{CodecError, CodecErrorKind};
use crate::record::error::RecordingError;
use crate::schema::{MAX_SCHEMA_BYTES, Schema};

/// The high bit and the line ending show a transfer that took the file for text.
const MAGIC: [u8; 8] = *b"\x89EVLOG\r\n";
pub const PREAMBLE_LEN: usize = 16;

/// In the metadata of a `Rollback`'s crash report, the number of the first frame that was not confirmed.
pub const FIRST_GUESS_KEY: &str = "event-core.first-guess";

pub type Metadata = BTreeMap<String, String>;

pub struct Header {
    pub format: Format,
    pub schema: Schema,
    pub metadata: Metadata,
    /// Always 0 in format 1.
    pub first_frame: u64,
}

impl Header {
    pub fn new(schema: &Schema, metadata: &[(&str, &str)], first_frame: u64) -> Self {
        let metadata = metadata.iter().map(|&(key, value)| (key.into(), value.into())).collect();
        Self { format: Format::Four, schema: schema.clone(), metadata, first_frame }
    }

    /// The start of a file, and the position after that. It is read back first, so that no reader can
    /// refuse it.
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

    /// Also returns the stream, at the record after the header.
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

/// The magic, the format version, and a checksum of both. Every later format starts this way too.
fn preamble(format: u32) -> Vec<u8> {
    let mut bytes = [&MAGIC[..], &format.to_le_bytes()].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Whether a file that starts with these bytes is a recording, even a damaged one. It looks at the
/// first 16.
#[must_use]
pub fn is_recording(start: &[u8]) -> bool {
    // A right checksum behind a wrong magic is a recording all the same.
    has_magic(start) || checked_format(start).is_some()
}

fn has_magic(bytes: &[u8]) -> bool {
    !bytes.is_empty() && MAGIC.iter().zip(bytes).all(|(expected, found)| expected == found)
}

/// The format in a preamble, if its checksum is right.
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
