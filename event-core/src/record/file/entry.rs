//! The items that the readers of a recording return.

/// The game's state at one point of a recording.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The number of the frame that comes next.
    pub frame: u64,
    /// What took the checkpoint, and why.
    pub kind: CheckpointKind,
    /// The bytes that the game gave to the recorder. If a `Runner` took the checkpoint, they are a save,
    /// which `Runner::load` opens.
    pub state: Vec<u8>,
}

/// What took a checkpoint, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CheckpointKind {
    /// A game with its own loop passed these bytes to a recorder's `checkpoint`.
    Manual,
    /// A `Runner` reached this state by playing, so a replay must reach it too.
    Periodic,
    /// A `Runner` started, loaded or restarted here, or could not record the frames before. A replay must
    /// restore this state.
    Jump,
}

/// One item of a recording, from [`Reader::next_entry`](crate::inspect::Reader::next_entry).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry {
    /// A frame, whose events are now in [`Reader::blocks`](crate::inspect::Reader::blocks).
    #[non_exhaustive]
    Frame {
        /// The frame's number.
        frame: u64,
        /// Whether the frame's tick never ended, as in a crash. The frame's only events are then its inputs.
        is_unfinished: bool,
    },
    /// A frame that the recorder could not record.
    #[non_exhaustive]
    Refused {
        /// The frame's number.
        frame: u64,
        /// The error that the recorder gave, as text for people.
        reason: String,
    },
    /// A checkpoint. The reader has verified the checksum of its state, but has not kept the bytes.
    #[non_exhaustive]
    Checkpoint {
        /// The number of the frame that comes next.
        frame: u64,
        /// What took the checkpoint, and why.
        kind: CheckpointKind,
        /// The size of the checkpoint's state in bytes.
        bytes: usize,
    },
}
