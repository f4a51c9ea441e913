//! The *tape*: a ring buffer of records in memory. It makes room by dropping its oldest checkpoint together
//! with the frames up to the next checkpoint.

use alloc::collections::VecDeque;
use std::io;

use crate::encoding::error::{CodecError, CodecErrorKind};
use crate::record::error::RecordingError;
use crate::record::file::{Header, PREFIX_LEN, RecordKind};
use crate::record::sink::{Dispatcher, Sink};
use crate::schema::Schema;

/// The size of the label before each record's body on the tape: one byte for the kind, and the body's length
/// as a little-endian `u32`.
const LABEL_LEN: usize = 5;

#[derive(Clone)]
pub struct Tape {
    /// The records, oldest first, each as its kind, its length and its body. Once there has been a
    /// checkpoint, the first record is always a checkpoint.
    bytes: VecDeque<u8>,
    capacity: usize,
    /// The number of the oldest frame that is held.
    first_frame: u64,
    /// The size of the newest checkpoint and all records after it, which must not be dropped. It is 0 until
    /// there is a checkpoint, and from `end_here` until the next one.
    pinned: usize,
    /// Whether a frame's record was lost because it did not fit. No later frame may be appended after that
    /// gap, so the tape must start over before it takes another.
    has_overflowed: bool,
}

impl Tape {
    pub fn new(schema: &Schema, capacity: usize) -> Result<Self, RecordingError> {
        // Check now that a header with this schema can be written. After a crash, it would be too late to
        // find out.
        Header::new(schema, &[], 0).to_bytes()?;
        let mut bytes = VecDeque::new();
        bytes.try_reserve_exact(capacity).map_err(io::Error::from)?;
        Ok(Self { bytes, capacity, first_frame: 0, pinned: 0, has_overflowed: false })
    }

    pub fn first_frame(&self) -> u64 {
        self.first_frame
    }

    #[cfg(feature = "runner")]
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn has_overflowed(&self) -> bool {
        self.has_overflowed
    }

    /// Writes all records on the tape to `sink`. Returns the sink with its frame counter, so that the caller
    /// can append more records.
    pub fn copy_to<K: Sink>(&self, sink: K) -> Result<Dispatcher<K>, RecordingError> {
        let mut output = Dispatcher { sink, frames: self.first_frame };
        let (mut at, mut record) = (0, Vec::new());
        while let Some((kind, len)) = self.label_at(at) {
            record.resize(PREFIX_LEN, 0);
            record.extend(self.bytes.range(at + LABEL_LEN..at + len));
            if kind.is_checkpoint() {
                output.checkpoint(kind, &record[PREFIX_LEN..])?;
            } else {
                output.frame(kind, &mut record)?;
            }
            at += len;
        }
        if self.has_overflowed {
            output.refuse("the flight recorder was full, and holds no later frame")?;
        }
        Ok(output)
    }

    /// Appends a frame or a part of one. The first `PREFIX_LEN` bytes of `record` are not data, and may be
    /// overwritten. If the record does not fit, the tape only notes that it has overflowed.
    #[inline]
    pub fn put_frame(&mut self, kind: RecordKind, record: &mut [u8]) {
        let len = record.len() - PREFIX_LEN;
        if !self.has_room_for(len) {
            self.has_overflowed = true;
            return;
        }
        let labelled = &mut record[PREFIX_LEN - LABEL_LEN..];
        labelled[..LABEL_LEN].copy_from_slice(&label(kind, len));
        self.make_room(labelled.len());
        self.bytes.extend(&*labelled);
        if self.pinned > 0 {
            self.pinned += labelled.len();
        }
    }

    /// Appends a checkpoint that comes before frame `number`. The caller must have checked that `state` fits
    /// in the tape's capacity.
    pub fn put_checkpoint(&mut self, number: u64, kind: RecordKind, state: &[u8]) {
        if self.pinned == 0 || self.has_overflowed {
            self.restart_at(number);
        }
        self.pinned = LABEL_LEN + state.len();
        self.make_room(self.pinned);
        self.bytes.extend(&label(kind, state.len()));
        self.bytes.extend(state);
    }

    /// Makes the next checkpoint clear the tape. Until then, the tape keeps the records that it has.
    #[cfg(feature = "runner")]
    pub fn end_here(&mut self) {
        self.pinned = 0;
    }

    /// Changes the capacity, and drops old records to fit. The tape always stays large enough for the newest
    /// checkpoint and the frames after it.
    #[cfg(feature = "runner")]
    pub fn resize(&mut self, capacity: usize) -> io::Result<()> {
        let capacity = capacity.max(self.pinned);
        self.bytes.try_reserve_exact(capacity.saturating_sub(self.bytes.len()))?;
        self.capacity = capacity;
        self.make_room(0);
        self.bytes.shrink_to(capacity);
        Ok(())
    }

    /// Returns the capacity that the tape needs to append a record whose body has `len` bytes, and still keep
    /// the newest checkpoint with its frames.
    #[inline]
    pub fn needed_for(&self, len: usize) -> usize {
        self.pinned + LABEL_LEN + len
    }

    #[inline]
    fn has_room_for(&self, len: usize) -> bool {
        !(self.has_overflowed && self.pinned > 0) && self.needed_for(len) <= self.capacity
    }

    /// Returns the kind of the record that starts at offset `at`, and its length, including the `LABEL_LEN`
    /// bytes before its body.
    fn label_at(&self, at: usize) -> Option<(RecordKind, usize)> {
        let kind = RecordKind::from_byte(*self.bytes.get(at)?)?;
        let len = u32::from_le_bytes(core::array::from_fn(|byte| self.bytes[at + 1 + byte]));
        Some((kind, LABEL_LEN + len as usize))
    }

    fn restart_at(&mut self, frame: u64) {
        self.bytes.clear();
        (self.first_frame, self.has_overflowed) = (frame, false);
    }

    #[inline]
    fn make_room(&mut self, needed: usize) {
        if self.bytes.len() + needed > self.capacity {
            self.drop_oldest(needed);
        }
    }

    /// Drops the oldest records until `needed` more bytes fit. Once a checkpoint is dropped, so are all
    /// frames up to the next checkpoint, since they could not be replayed.
    fn drop_oldest(&mut self, needed: usize) {
        let (mut dropped, mut lacks_checkpoint) = (0, false);
        while let Some((oldest, len)) = self.label_at(dropped) {
            lacks_checkpoint &= !oldest.is_checkpoint();
            if !lacks_checkpoint && self.bytes.len() - dropped + needed <= self.capacity {
                break;
            }
            dropped += len;
            lacks_checkpoint |= oldest.is_checkpoint();
            self.first_frame += u64::from(oldest.starts_frame());
        }
        self.bytes.drain(..dropped);
    }
}

fn label(kind: RecordKind, len: usize) -> [u8; LABEL_LEN] {
    let [a, b, c, d] = (len as u32).to_le_bytes();
    [kind as u8, a, b, c, d]
}

impl Sink for Tape {
    fn admit(&self, kind: RecordKind, len: usize) -> Result<(), CodecError> {
        let capacity = self.capacity;
        let message = if LABEL_LEN + len > capacity {
            format!("its {len} bytes do not fit in a flight recorder of {capacity}")
        } else if !kind.is_checkpoint() && !self.has_room_for(len) {
            format!(
                "the last checkpoint and the frames since do not fit in a flight recorder of \
                 {capacity} bytes; take checkpoints more often, or make it larger"
            )
        } else {
            return Ok(());
        };
        Err(CodecError::new(CodecErrorKind::OverLimit, message))
    }

    fn frame(
        &mut self,
        number: u64,
        kind: RecordKind,
        record: &mut [u8],
    ) -> Result<(), RecordingError> {
        if self.has_overflowed && self.has_room_for(record.len() - PREFIX_LEN) {
            self.restart_at(number);
        }
        self.put_frame(kind, record);
        Ok(())
    }

    fn checkpoint(
        &mut self,
        number: u64,
        kind: RecordKind,
        state: &[u8],
    ) -> Result<(), RecordingError> {
        self.put_checkpoint(number, kind, state);
        Ok(())
    }
}
