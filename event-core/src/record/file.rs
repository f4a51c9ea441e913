//! The layout of a recording, and a reader of it that needs none of the game's types.

use alloc::collections::BTreeMap;
use std::io::{BufReader, Read};

use super::framing::{self, PREFIX_LEN};
use crate::encoding::limits::over_limit;
use crate::schema::MAX_SCHEMA_BYTES;
use crate::schema::shape::EventSchema;
use crate::{CodecError, Limits, RecordingError, Schema};

pub const FORMAT: u32 = 1;
/// The high bit and the line ending show a transfer that took the file for text.
#[doc(hidden)]
pub const MAGIC: [u8; 8] = *b"\x89EVLOG\r\n";
const PREAMBLE_LEN: usize = 16;

pub type Metadata = BTreeMap<String, String>;

/// The magic, the format version, and a checksum of both. Every later format starts this way too.
fn preamble(format: u32) -> Vec<u8> {
    let mut bytes = [&MAGIC[..], &format.to_le_bytes()].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Everything before the first frame.
pub(super) fn header(schema: &Schema, metadata: &Metadata) -> Result<Vec<u8>, CodecError> {
    let mut bytes = preamble(FORMAT);
    bytes.extend([0; PREFIX_LEN]);
    let body = (schema.to_compact_json(), metadata);
    let mut bytes = postcard::to_extend(&body, bytes).map_err(CodecError::postcard)?;
    if bytes.len() - PREAMBLE_LEN - PREFIX_LEN > MAX_SCHEMA_BYTES {
        return Err(over_limit("bytes", MAX_SCHEMA_BYTES));
    }
    framing::seal(0, &mut bytes[PREAMBLE_LEN..])?;
    Ok(bytes)
}

fn check_preamble(bytes: &[u8]) -> Result<(), RecordingError> {
    let has_magic = MAGIC.iter().zip(bytes).all(|(expected, found)| expected == found);
    let &[_, _, _, _, _, _, _, _, f0, f1, f2, f3, _, _, _, _] = bytes else {
        return Err(match bytes {
            [] => RecordingError::Empty,
            _ if has_magic => RecordingError::Truncated { frames: 0 },
            _ => RecordingError::NotARecording,
        });
    };
    let found = u32::from_le_bytes([f0, f1, f2, f3]);
    // A right checksum behind a wrong magic is a recording all the same.
    match (has_magic, preamble(found)[MAGIC.len()..] == bytes[MAGIC.len()..]) {
        (false, false) => Err(RecordingError::NotARecording),
        (true, true) if found == FORMAT => Ok(()),
        (true, true) if found > FORMAT => Err(RecordingError::NewerFormat { found }),
        _ => Err(RecordingError::Corrupt { frames: 0 }),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Reading,
    Ended,
    Stopped,
}

/// Reads the frames of a recording as packets.
#[doc(hidden)]
pub struct FrameReader<Rd> {
    reader: BufReader<Rd>,
    state: State,
    pub schema: Schema,
    pub metadata: Metadata,
    pub limits: Limits,
    /// How many frames were read.
    pub frames: u64,
    packet: Vec<u8>,
}

#[doc(hidden)]
impl<Rd: Read> FrameReader<Rd> {
    pub fn open(reader: Rd) -> Result<Self, RecordingError> {
        let mut reader = BufReader::new(reader);
        let mut bytes = Vec::new();
        framing::read_up_to(&mut reader, PREAMBLE_LEN, &mut bytes)?;
        check_preamble(&bytes)?;
        framing::read(&mut reader, 0, MAX_SCHEMA_BYTES, &mut bytes)?;
        let (schema, metadata): (&str, Metadata) = postcard::from_bytes(&bytes)
            .map_err(|error| RecordingError::Header(CodecError::postcard(error)))?;
        let (schema, limits) = (Schema::from_json(schema)?, Limits::default());
        Ok(Self {
            reader,
            state: State::Reading,
            schema,
            metadata,
            limits,
            frames: 0,
            packet: Vec::new(),
        })
    }

    /// Moves to the next frame, or returns `false` at the end mark.
    pub fn advance(&mut self) -> Result<bool, RecordingError> {
        match self.state {
            State::Reading => self.state = State::Stopped,
            State::Ended => return Ok(false),
            State::Stopped => return Err(RecordingError::Stopped),
        }
        framing::read(&mut self.reader, self.frames + 1, self.limits.bytes, &mut self.packet)?;
        // No packet is empty, so an empty record can be the end mark.
        if self.packet.is_empty() {
            self.state = State::Ended;
            return Ok(false);
        }
        self.state = State::Reading;
        self.frames += 1;
        Ok(true)
    }
}

impl<Rd> FrameReader<Rd> {
    /// The frame that `advance` moved to, if it found one.
    pub fn packet(&self) -> Option<&[u8]> {
        (self.state == State::Reading && self.frames > 0).then_some(&self.packet)
    }

    pub fn events(&self) -> &[EventSchema] {
        &self.schema.events
    }

    pub fn in_frame(&self, error: CodecError) -> RecordingError {
        RecordingError::Frame { frame: self.frames.saturating_sub(1), error }
    }
}
