//! The records of a `Rollback`'s unconfirmed frames. They are kept in the reporter's memory, beside the
//! confirmed frames, so that a crash report can include them.

use alloc::collections::VecDeque;

use crate::record::file::RecordKind;

#[derive(Clone, Default)]
pub struct GuessedRecords {
    /// The number of the first frame that is not confirmed.
    pub confirmed_frames: u64,
    /// The records of the unconfirmed frames, oldest first.
    records: VecDeque<GuessedRecord>,
    /// The buffers of removed records, kept so that new records can reuse their allocations.
    spare: Vec<Vec<u8>>,
}

#[derive(Clone)]
pub struct GuessedRecord {
    pub frame: u64,
    pub kind: RecordKind,
    pub bytes: Vec<u8>,
}

impl GuessedRecords {
    #[inline]
    pub fn push(&mut self, frame: u64, kind: RecordKind, record: &[u8]) {
        let mut bytes = self.spare.pop().unwrap_or_default();
        record.clone_into(&mut bytes);
        self.records.push_back(GuessedRecord { frame, kind, bytes });
    }

    /// Removes the records of `frame` and of all later frames.
    pub fn forget_from(&mut self, frame: u64) {
        let kept = self.records.partition_point(|record| record.frame < frame);
        self.spare.extend(self.records.drain(kept..).map(|record| record.bytes));
    }

    /// Removes the records of all frames before `frame`, and notes that those frames are confirmed.
    pub fn forget_before(&mut self, frame: u64) {
        self.confirmed_frames = frame;
        let gone = self.records.partition_point(|record| record.frame < frame);
        self.spare.extend(self.records.drain(..gone).map(|record| record.bytes));
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &GuessedRecord> {
        self.records.iter()
    }

    /// Returns the number of the last frame if its tick has not ended. Such a frame has a record of its
    /// inputs, but none of its outcome.
    pub fn unfinished_frame(&self) -> Option<u64> {
        self.records.back().filter(|last| last.kind.starts_frame()).map(|last| last.frame)
    }
}
