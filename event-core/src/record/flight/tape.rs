//! A ring of records that makes room by dropping its oldest checkpoint with the frames after it.

use alloc::collections::VecDeque;
use std::io;

use crate::encoding::error::{CodecError, CodecErrorKind};
use crate::record::error::RecordingError;
use crate::record::file::{Header, PREFIX_LEN, RecordKind};
use crate::record::sink::{Dispatcher, Sink};
use crate::schema::Schema;

/// What a record takes beside its body: its kind, and its length as `u32le`.
const LABEL_LEN: usize = 5;

#[derive(Clone)]
pub struct Tape {
    /// Starts with a checkpoint, once there has been one.
    bytes: VecDeque<u8>,
    capacity: usize,
    first_frame: u64,
    /// The bytes from the newest checkpoint on, which must stay. It is 0 until there is one.
    pinned: usize,
    /// Whether a frame is missing at the end, with no room even for its mark. No other may follow.
    has_overflowed: bool,
}

impl Tape {
    pub fn new(schema: &Schema, capacity: usize) -> Result<Self, RecordingError> {
        // After a crash it would be too late to learn that the schema cannot be written.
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

    /// Gives all that it holds to `sink`, which can then take what follows.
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

    /// Keeps a frame or a part of one, whose first `PREFIX_LEN` bytes are left free, or else notes that
    /// the frames end here.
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

    /// For a state that fits.
    pub fn put_checkpoint(&mut self, number: u64, kind: RecordKind, state: &[u8]) {
        if self.pinned == 0 || self.has_overflowed {
            self.restart_at(number);
        }
        self.pinned = LABEL_LEN + state.len();
        self.make_room(self.pinned);
        self.bytes.extend(&label(kind, state.len()));
        self.bytes.extend(state);
    }

    /// Keeps what it has until the next checkpoint, and starts over with that.
    #[cfg(feature = "runner")]
    pub fn end_here(&mut self) {
        self.pinned = 0;
    }

    /// Changes the capacity, but to no less than the newest checkpoint with its frames.
    #[cfg(feature = "runner")]
    pub fn resize(&mut self, capacity: usize) -> io::Result<()> {
        let capacity = capacity.max(self.pinned);
        self.bytes.try_reserve_exact(capacity.saturating_sub(self.bytes.len()))?;
        self.capacity = capacity;
        self.make_room(0);
        self.bytes.shrink_to(capacity);
        Ok(())
    }

    /// The capacity that the next record needs, if its body has `len` bytes.
    #[inline]
    pub fn needed_for(&self, len: usize) -> usize {
        self.pinned + LABEL_LEN + len
    }

    #[inline]
    fn has_room_for(&self, len: usize) -> bool {
        !(self.has_overflowed && self.pinned > 0) && self.needed_for(len) <= self.capacity
    }

    /// The kind of the record that starts at `at`, and its length with the label.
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

    fn drop_oldest(&mut self, needed: usize) {
        let (mut dropped, mut is_headless) = (0, false);
        while let Some((oldest, len)) = self.label_at(dropped) {
            is_headless &= !oldest.is_checkpoint();
            if !is_headless && self.bytes.len() - dropped + needed <= self.capacity {
                break;
            }
            dropped += len;
            is_headless |= oldest.is_checkpoint();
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
