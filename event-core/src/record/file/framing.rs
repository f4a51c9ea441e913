//! The bytes around each record of a file.
//!
//! A record is a *prefix* and a *body*. The prefix has a *head*, a 16-bit check of the head, and a checksum
//! of the whole record. The head is the record's kind and the body's length, or in format 1 only the length.
//!
//! The head has its own check because a damaged length could otherwise point past the end of the file, and
//! look like truncation. The checksum also covers the record's place in the file, so a record that is lost,
//! repeated or moved is detected. From format 4 on, it covers the checksum of the previous record too. So a
//! record of another recording is rejected even at the same offset, and files need no random id.

use crc32fast::Hasher;
use serde::{Deserialize, Serialize};

/// The number of bytes before a record's body. Format 1 has one fewer, since it lacks the first byte, which
/// is the record's kind.
pub const PREFIX_LEN: usize = 11;

/// The longest text that a record may give as the reason why a frame was refused.
pub const MAX_REASON_BYTES: usize = 1024;
pub const MAX_STATE_BYTES: usize = 256 << 20;
/// The size limit for a runner's checkpoint or save. It is above `MAX_STATE_BYTES` because the state is
/// compressed, which in the worst case makes it a sixth larger.
pub const MAX_SAVE_BYTES: usize = 300 << 20;

/// The versions of the file format. All can be read, but only the latest is written.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Format {
    One = 1,
    Two = 2,
    Three = 3,
    Four = 4,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RecordKind {
    Header = 0,
    Frame = 1,
    /// Stands in for a frame that could not be recorded, and holds the reason.
    Refused = 2,
    Index = 3,
    /// A checkpoint from a `Recorder` or a `FlightRecorder`, in the game's own format.
    Checkpoint = 4,
    End = 5,
    /// A frame's inputs, which a runner writes before the tick. An `Outcome` or a `RefusedOutcome` follows,
    /// unless the tick never ends.
    Inputs = 6,
    /// A frame's events, which a runner writes after the tick.
    Outcome = 7,
    /// Stands in for an `Outcome` that could not be encoded, and holds the reason.
    RefusedOutcome = 8,
    /// A runner's checkpoint of a state that the game reached by playing. A replay compares its own state
    /// with it.
    Periodic = 9,
    /// A runner's checkpoint of a state that a replay cannot reach by playing, as after a load. A replay
    /// restores it.
    Jump = 10,
    /// How many events had become readable in each queue. A `Recorder` or a `FlightRecorder` writes this
    /// between a checkpoint and the next frame if those counts do not continue from the frame before, as
    /// after loading a save.
    QueuePositions = 11,
}

impl RecordKind {
    pub fn from_byte(byte: u8) -> Option<Self> {
        use RecordKind::*;
        #[rustfmt::skip]
        let kinds = [
            Header, Frame, Refused, Index, Checkpoint, End,
            Inputs, Outcome, RefusedOutcome, Periodic, Jump, QueuePositions,
        ];
        kinds.get(usize::from(byte)).copied()
    }

    /// Whether a record of this kind is the first of its frame, and so takes up a frame number.
    pub fn starts_frame(self) -> bool {
        matches!(self, Self::Frame | Self::Refused | Self::Inputs)
    }

    pub fn is_checkpoint(self) -> bool {
        matches!(self, Self::Checkpoint | Self::Periodic | Self::Jump)
    }
}

/// The place of a record in its file, with what is needed to verify its checksum there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    pub offset: u64,
    /// The checksum of the previous record. It is 0 for the header, and in formats 1 to 3.
    pub chain: u32,
}

/// The offset of the checksum within a record's prefix.
pub const CHECKSUM_START: usize = 7;

/// The decoded prefix of a record, whose body has not been read yet.
pub struct Prefix {
    pub kind: RecordKind,
    pub len: u32,
    /// The record's checksum as far as it has been computed. Only the body remains to be added.
    pub checksum: Hasher,
    /// The stored checksum, which `checksum` must equal once the body has been added.
    pub expected: u32,
    /// The value of `Position::chain` for the next record, whose checksum depends on it. It is this record's
    /// checksum from format 4 on, and otherwise 0.
    pub chain: u32,
}

impl Format {
    /// Returns how many of the first `PREFIX_LEN` bytes this format leaves out: 1 for format 1, which stores
    /// no kind, and otherwise 0.
    #[inline]
    pub fn prefix_start(self) -> usize {
        usize::from(self == Self::One)
    }

    /// Returns the kind of record with the highest number that this format has.
    fn last_kind(self) -> RecordKind {
        match self {
            Self::One | Self::Two => RecordKind::End,
            Self::Three => RecordKind::Jump,
            Self::Four => RecordKind::QueuePositions,
        }
    }

    /// Returns the prefix for a record with this `body` at position `at`, in the latest format, and the
    /// position after that record. The body must be smaller than 4 GiB.
    pub fn seal(kind: RecordKind, at: Position, body: &[u8]) -> ([u8; PREFIX_LEN], Position) {
        let len = body.len() as u32;
        let (head_check, mut checksum) = Self::Four.start_checksum(kind, len, 0, at);
        checksum.update(body);
        let chain = checksum.finalize();

        let mut prefix = [kind as u8; PREFIX_LEN];
        prefix[1..5].copy_from_slice(&len.to_le_bytes());
        prefix[5..CHECKSUM_START].copy_from_slice(&head_check.to_le_bytes());
        prefix[CHECKSUM_START..].copy_from_slice(&chain.to_le_bytes());
        (prefix, Position { offset: at.offset + (PREFIX_LEN + body.len()) as u64, chain })
    }

    /// Decodes a prefix in this format. Returns `None` if the kind is unknown, or if the 16-bit checksum that
    /// guards the kind and the length is wrong. Only format 1 uses `number`, the record's number in the file.
    pub fn open(self, prefix: &[u8], number: u64, at: Position) -> Option<Prefix> {
        let (kind, &[l0, l1, l2, l3, k0, k1, c0, c1, c2, c3]) = prefix.split_last_chunk()?;
        let len = u32::from_le_bytes([l0, l1, l2, l3]);
        let kind = match *kind {
            [kind] if kind > self.last_kind() as u8 => return None,
            [kind] => RecordKind::from_byte(kind)?,
            // Format 1 stores no kind. A frame's body is never empty, so an empty record is the end mark.
            _ if len == 0 => RecordKind::End,
            _ => RecordKind::Frame,
        };
        let (head_check, checksum) = self.start_checksum(kind, len, number, at);
        let expected = u32::from_le_bytes([c0, c1, c2, c3]);
        let chain = if self >= Self::Four { expected } else { 0 };
        (head_check.to_le_bytes() == [k0, k1]).then_some(Prefix {
            kind,
            len,
            checksum,
            expected,
            chain,
        })
    }

    /// Returns the two checksums in a record's prefix. The first has 16 bits, and lets a reader trust the
    /// record's kind and length before it reads the body. The second is for the whole record, and the caller
    /// must still add the body to it.
    fn start_checksum(
        self,
        kind: RecordKind,
        len: u32,
        number: u64,
        at: Position,
    ) -> (u16, Hasher) {
        let mut checksum = Hasher::new();
        if self == Self::One {
            checksum.update(&number.to_le_bytes());
            checksum.update(&len.to_le_bytes());
            return (crc32fast::hash(&len.to_le_bytes()) as u16, checksum);
        }
        // The kind and the length are packed into one `u64`, since the CRC is slower on bytes that were just
        // written to memory separately.
        checksum.update(&(u64::from(len) << 8 | kind as u64).to_le_bytes()[..5]);
        let head_alone = checksum.clone();
        // The end mark's checksum does not depend on the previous record, since a seek reads the end mark
        // without having read that record.
        let chain = if kind == RecordKind::End { 0 } else { u64::from(at.chain) };
        checksum.update(&(at.offset ^ chain << 32).to_le_bytes());
        let head = if self >= Self::Four { checksum.clone() } else { head_alone };
        (head.finalize() as u16, checksum)
    }
}
