//! A record is a head, a check of the head, a checksum, and a body. The head is the body's length,
//! after the record's kind in every format but the first.
//!
//! Without its own check, a damaged length would run off the end and look like truncation. The
//! checksum covers the record's place, so a record that is lost, repeated or moved shows too.

use crc32fast::Hasher;

/// The bytes before a body. Format 1 leaves out the first, which is the kind.
pub const PREFIX_LEN: usize = 11;

pub const MAX_REASON_BYTES: usize = 1024;
pub const MAX_STATE_BYTES: usize = 256 << 20;
/// A runner's state is compressed, which can make it a little larger.
pub const MAX_SAVE_BYTES: usize = 257 << 20;

/// Only the last is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    One = 1,
    Two = 2,
    Three = 3,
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
}

impl RecordKind {
    pub fn from_byte(byte: u8) -> Option<Self> {
        use RecordKind::*;
        #[rustfmt::skip]
        let kinds = [
            Header, Frame, Refused, Index, Checkpoint, End,
            Inputs, Outcome, RefusedOutcome, Periodic, Jump,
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

/// What a record says of itself.
pub struct Prefix {
    pub kind: RecordKind,
    pub len: u32,
    /// The checksum up to the body, and what it must be after it.
    pub checksum: Hasher,
    pub expected: u32,
}

impl Format {
    /// Where this format's bytes start in a prefix.
    #[inline]
    pub fn prefix_start(self) -> usize {
        usize::from(self == Self::One)
    }

    /// What a checksum takes for the place of a record.
    #[inline]
    pub fn place(self, number: u64, offset: u64) -> u64 {
        match self {
            Self::One => number,
            Self::Two | Self::Three => offset,
        }
    }

    /// The prefix of `body`, which is less than 4 GiB.
    pub fn seal(kind: RecordKind, offset: u64, body: &[u8]) -> [u8; PREFIX_LEN] {
        let len = body.len() as u32;
        let (head_check, mut checksum) = Self::Three.start_checksum(kind, len, offset);
        checksum.update(body);

        let mut prefix = [kind as u8; PREFIX_LEN];
        prefix[1..5].copy_from_slice(&len.to_le_bytes());
        prefix[5..7].copy_from_slice(&head_check.to_le_bytes());
        prefix[7..].copy_from_slice(&checksum.finalize().to_le_bytes());
        prefix
    }

    /// Reads a prefix as this format stores it, unless it fails its check.
    pub fn open(self, prefix: &[u8], place: u64) -> Option<Prefix> {
        let (kind, &[l0, l1, l2, l3, k0, k1, c0, c1, c2, c3]) = prefix.split_last_chunk()?;
        let len = u32::from_le_bytes([l0, l1, l2, l3]);
        let kind = match *kind {
            [kind] if self == Self::Two && kind > RecordKind::End as u8 => return None,
            [kind] => RecordKind::from_byte(kind)?,
            // No packet is empty, so an empty record can be the end mark.
            _ if len == 0 => RecordKind::End,
            _ => RecordKind::Frame,
        };
        let (head_check, checksum) = self.start_checksum(kind, len, place);
        let expected = u32::from_le_bytes([c0, c1, c2, c3]);
        (head_check.to_le_bytes() == [k0, k1]).then_some(Prefix { kind, len, checksum, expected })
    }

    /// The check of a record's head, and its checksum up to its body.
    fn start_checksum(self, kind: RecordKind, len: u32, place: u64) -> (u16, Hasher) {
        let mut checksum = Hasher::new();
        if self == Self::One {
            checksum.update(&place.to_le_bytes());
            checksum.update(&len.to_le_bytes());
            return (crc32fast::hash(&len.to_le_bytes()) as u16, checksum);
        }
        // One word, since a CRC stalls on bytes that were stored apart.
        checksum.update(&(u64::from(len) << 8 | kind as u64).to_le_bytes()[..5]);
        let head_check = checksum.clone().finalize() as u16;
        checksum.update(&place.to_le_bytes());
        (head_check, checksum)
    }
}
