//! A record is a length, a check of the length, a checksum, and a body.
//!
//! Without its own check, a damaged length would run off the end and look like truncation. The
//! checksum covers the record's number, so a record that is lost or repeated whole shows too.

use std::io::Read;

use crate::encoding::limits::over_limit;
use crate::{CodecError, RecordingError};

pub const PREFIX_LEN: usize = 10;

fn length_check(length: [u8; 4]) -> [u8; 2] {
    let [low, high, ..] = crc32fast::hash(&length).to_le_bytes();
    [low, high]
}

fn checksum(number: u64, length: [u8; 4], body: &[u8]) -> [u8; 4] {
    let mut crc = crc32fast::Hasher::new();
    crc.update(&number.to_le_bytes());
    crc.update(&length);
    crc.update(body);
    crc.finalize().to_le_bytes()
}

/// Fills in the first `PREFIX_LEN` bytes of `record`, which were left for that.
pub fn seal(number: u64, record: &mut [u8]) -> Result<(), CodecError> {
    let (prefix, body) = record.split_at_mut(PREFIX_LEN);
    let length = u32::try_from(body.len()).map_err(|_| over_limit("bytes", u32::MAX as usize))?;
    let length = length.to_le_bytes();
    prefix[..4].copy_from_slice(&length);
    prefix[4..6].copy_from_slice(&length_check(length));
    prefix[6..].copy_from_slice(&checksum(number, length, body));
    Ok(())
}

/// Reads up to `len` bytes. Memory follows what arrives, not what a length claims.
pub fn read_up_to(
    reader: &mut impl Read,
    len: usize,
    bytes: &mut Vec<u8>,
) -> std::io::Result<usize> {
    bytes.clear();
    reader.take(len as u64).read_to_end(bytes)
}

/// Reads the body of record `number`. The header is record 0, and frame `n` is record `n + 1`.
pub fn read(
    reader: &mut impl Read,
    number: u64,
    max_len: usize,
    body: &mut Vec<u8>,
) -> Result<(), RecordingError> {
    let frames = number.saturating_sub(1);
    read_up_to(reader, PREFIX_LEN, body)?;
    let &[l0, l1, l2, l3, k0, k1, c0, c1, c2, c3] = body.as_slice() else {
        return Err(RecordingError::Truncated { frames });
    };
    let length = [l0, l1, l2, l3];
    if length_check(length) != [k0, k1] {
        return Err(RecordingError::Corrupt { frames });
    }
    let len = u32::from_le_bytes(length) as usize;
    if len > max_len {
        let error = over_limit("bytes", max_len);
        return Err(match number {
            0 => RecordingError::Header(error),
            _ => RecordingError::Frame { frame: frames, error },
        });
    }
    if read_up_to(reader, len, body)? < len {
        return Err(RecordingError::Truncated { frames });
    }
    if checksum(number, length, body) != [c0, c1, c2, c3] {
        return Err(RecordingError::Corrupt { frames });
    }
    Ok(())
}
