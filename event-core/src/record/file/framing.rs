//! A record is a head, a check of the head, a checksum, and a body. The head is the body's length,
//! after the record's kind in every format but the first.
//!
//! Without its own check, a damaged length would run off the end and look like truncation. The
//! checksum covers the record's place, so a record that is lost, repeated or moved shows too. From format 4
//! on it also covers the checksum of the record before. So a record of another recording does not pass,
//! even at the same offset, though nothing in a file is random.

use crc32fast::Hasher;
use serde::{Deserialize, Serialize};

/// The bytes before a body. Format 1 leaves out the first, which is the kind.
pub const PREFIX_LEN: usize = 11;

pub const MAX_REASON_BYTES: usize = 1024;
pub const MAX_STATE_BYTES: usize = 256 << 20;
/// A runner's state is compressed, which at worst makes it a sixth larger.
pub const MAX_SAVE_BYTES: usize = 300 << 20;

/// Only the last is written.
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
    Refused = 2,
    Index = 3,
    Checkpoint = 4,
    End = 5,
    /// What a runner writes before a tick. One of the next two follows, unless the tick never ends.
    Inputs = 6,
    Outcome = 7,
    RefusedOutcome = 8,
    /// The checkpoints of a runner.
    Periodic = 9,
    Jump = 10,
    /// Where the queues of a hand-written loop stood, if they jumped at the checkpoint before.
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

    pub fn starts_frame(self) -> bool {
        matches!(self, Self::Frame | Self::Refused | Self::Inputs)
    }

    pub fn is_checkpoint(self) -> bool {
        matches!(self, Self::Checkpoint | Self::Periodic | Self::Jump)
    }
}

/// Where a record stands in its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    pub offset: u64,
    /// The checksum of the record before it. It is 0 for the header, and in formats 1 to 3.
    pub chain: u32,
}

/// Where the checksum stands in a prefix.
pub const CHECKSUM_START: usize = 7;

/// What a record says of itself.
pub struct Prefix {
    pub kind: RecordKind,
    pub len: u32,
    /// The checksum up to the body, and what it must be after it.
    pub checksum: Hasher,
    pub expected: u32,
    /// The `chain` of the record after it.
    pub chain: u32,
}

impl Format {
    /// Where this format's bytes start in a prefix.
    #[inline]
    pub fn prefix_start(self) -> usize {
        usize::from(self == Self::One)
    }

    fn last_kind(self) -> RecordKind {
        match self {
            Self::One | Self::Two => RecordKind::End,
            Self::Three => RecordKind::Jump,
            Self::Four => RecordKind::QueuePositions,
        }
    }

    /// The prefix of `body`, which is less than 4 GiB, and the position after the record.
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

    /// Reads a prefix as this format stores it, unless it fails its check. Only format 1 needs the
    /// record's `number`.
    pub fn open(self, prefix: &[u8], number: u64, at: Position) -> Option<Prefix> {
        let (kind, &[l0, l1, l2, l3, k0, k1, c0, c1, c2, c3]) = prefix.split_last_chunk()?;
        let len = u32::from_le_bytes([l0, l1, l2, l3]);
        let kind = match *kind {
            [kind] if kind > self.last_kind() as u8 => return None,
            [kind] => RecordKind::from_byte(kind)?,
            // No packet is empty, so an empty record can be the end mark.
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

    /// The check of a record's head, and its checksum up to its body.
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
        // One word, since a CRC stalls on bytes that were stored apart.
        checksum.update(&(u64::from(len) << 8 | kind as u64).to_le_bytes()[..5]);
        let head_alone = checksum.clone();
        // A search begins at the end mark, and knows nothing of the record before it.
        let chain = if kind == RecordKind::End { 0 } else { u64::from(at.chain) };
        checksum.update(&(at.offset ^ chain << 32).to_le_bytes());
        let head = if self >= Self::Four { checksum.clone() } else { head_alone };
        (head.finalize() as u16, checksum)
    }
}
