//! What the readers of a recording hand out.

/// The game's state at one point of a recording.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The number of the frame that comes next.
    pub frame: u64,
    /// Who took it, and why.
    pub kind: CheckpointKind,
    /// The bytes that the game gave. Those of a `Runner` are a save, which `Runner::load` opens.
    pub state: Vec<u8>,
}

/// Who took a checkpoint, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CheckpointKind {
    /// A hand-written loop gave its own bytes to a recorder.
    Manual,
    /// A `Runner` reached this state by playing, so a replay must reach it too.
    Periodic,
    /// A `Runner` started, loaded or restarted here, so a replay must restore it.
    Jump,
}

/// One item of a recording, from [`Reader::next_entry`](crate::inspect::Reader::next_entry).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry {
    /// A frame, whose events are now in [`Reader::blocks`](crate::inspect::Reader::blocks).
    #[non_exhaustive]
    Frame {
        /// Its number.
        frame: u64,
        /// Whether its tick never ended, as in a crash. Its events are then its inputs alone.
        is_unfinished: bool,
    },
    /// The place of a frame that the recorder refused.
    #[non_exhaustive]
    Refused {
        /// Its number.
        frame: u64,
        /// The error that the recorder gave, as text for people.
        reason: String,
    },
    /// A checkpoint. Its state was checked, but not kept.
    #[non_exhaustive]
    Checkpoint {
        /// The number of the frame that comes next.
        frame: u64,
        /// Who took it, and why.
        kind: CheckpointKind,
        /// The size of its state.
        bytes: usize,
    },
}
