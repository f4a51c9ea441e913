//! The records of a `Rollback`'s frames that are not confirmed. They wait beside the tape, where a crash
//! report can reach them.

use alloc::collections::VecDeque;

use crate::record::file::RecordKind;

#[derive(Clone, Default)]
pub struct GuessedRecords {
    /// The number of the first frame that is not confirmed.
    pub confirmed_frames: u64,
    /// Oldest first.
    records: VecDeque<GuessedRecord>,
    /// The buffers of records that are gone, kept for their capacity.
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

    /// Forgets `frame` and those after it.
    pub fn forget_from(&mut self, frame: u64) {
        let kept = self.records.partition_point(|record| record.frame < frame);
        self.spare.extend(self.records.drain(kept..).map(|record| record.bytes));
    }

    /// Forgets the frames before `frame`.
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

    /// The last frame, if its tick has not ended.
    pub fn unfinished_frame(&self) -> Option<u64> {
        self.records.back().filter(|last| last.kind.starts_frame()).map(|last| last.frame)
    }
}
