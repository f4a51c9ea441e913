//! A ring of records that makes room by dropping its oldest checkpoint with the frames after it.

use alloc::collections::VecDeque;
use std::io::{self, Write};

use crate::encoding::error::{CodecError, CodecErrorKind};
use crate::record::capture::Sink;
use crate::record::error::RecordingError;
use crate::record::file::{FileWriter, PREFIX_LEN, RecordKind};

/// What a record takes beside its body: its kind, and its length as `u32le`.
const LABEL_LEN: usize = 5;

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
    pub fn new(capacity: usize) -> io::Result<Self> {
        let mut bytes = VecDeque::new();
        bytes.try_reserve_exact(capacity)?;
        Ok(Self { bytes, capacity, first_frame: 0, pinned: 0, has_overflowed: false })
    }

    pub fn first_frame(&self) -> u64 {
        self.first_frame
    }

    /// Why the frame after the last is missing, if it is.
    pub fn unmarked_hole(&self) -> Option<&'static str> {
        self.has_overflowed.then_some("the flight recorder was full, and holds no later frame")
    }

    pub fn copy_to(&self, file: &mut FileWriter<impl Write>) -> Result<(), RecordingError> {
        let (mut at, mut record) = (0, Vec::new());
        while let Some((kind, len)) = self.label(at) {
            record.resize(PREFIX_LEN, 0);
            record.extend(self.bytes.range(at + LABEL_LEN..at + len));
            match kind {
                RecordKind::Checkpoint => file.checkpoint(&record[PREFIX_LEN..])?,
                _ => file.frame(kind, &mut record)?,
            }
            at += len;
        }
        Ok(())
    }

    /// The kind of the record that starts at `at`, and its length with the label.
    fn label(&self, at: usize) -> Option<(RecordKind, usize)> {
        let kind = RecordKind::from_byte(*self.bytes.get(at)?)?;
        let len = u32::from_le_bytes(core::array::from_fn(|byte| self.bytes[at + 1 + byte]));
        Some((kind, LABEL_LEN + len as usize))
    }

    fn restart_at(&mut self, frame: u64) {
        self.bytes.clear();
        (self.first_frame, self.has_overflowed) = (frame, false);
    }

    /// For a record that was admitted.
    fn push(&mut self, kind: RecordKind, body: &[u8]) {
        let mut is_headless = false;
        while let Some((oldest, len)) = self.label(0) {
            is_headless &= oldest != RecordKind::Checkpoint;
            if !is_headless && self.bytes.len() + LABEL_LEN + body.len() <= self.capacity {
                break;
            }
            self.bytes.drain(..len);
            match oldest {
                RecordKind::Checkpoint => is_headless = true,
                _ => self.first_frame += 1,
            }
        }
        self.bytes.push_back(kind as u8);
        self.bytes.extend(&(body.len() as u32).to_le_bytes());
        self.bytes.extend(body);
    }
}

impl Sink for Tape {
    fn admit(&self, kind: RecordKind, len: usize) -> Result<(), CodecError> {
        let Self { capacity, pinned, .. } = *self;
        let is_behind_checkpoint = kind != RecordKind::Checkpoint && pinned > 0;
        let message = if LABEL_LEN + len > capacity {
            format!("its {len} bytes do not fit in a flight recorder of {capacity}")
        } else if is_behind_checkpoint
            && (self.has_overflowed || LABEL_LEN + len > capacity - pinned)
        {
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
        let body = &record[PREFIX_LEN..];
        if kind == RecordKind::Refused && self.admit(kind, body.len()).is_err() {
            self.has_overflowed = true;
            return Ok(());
        }
        if self.has_overflowed {
            self.restart_at(number);
        }
        self.push(kind, body);
        if self.pinned > 0 {
            self.pinned += LABEL_LEN + body.len();
        }
        Ok(())
    }

    fn checkpoint(&mut self, number: u64, state: &[u8]) -> Result<(), RecordingError> {
        if self.pinned == 0 || self.has_overflowed {
            self.restart_at(number);
        }
        self.push(RecordKind::Checkpoint, state);
        self.pinned = LABEL_LEN + state.len();
        Ok(())
    }
}
