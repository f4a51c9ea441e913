//! Lets a reader notice that a runner has replaced the queue that it reads.
//!
//! A load, a restart or a seek replaces the game's state and all its queues. That is a *jump*. A reader inside
//! the state is replaced too, so its position fits the new queue. A reader outside the state, such as a
//! renderer's, still has a position in the old queue, and must skip to the first event after the jump.
//!
//! To tell the two apart, a queue remembers its last jump, and a reader the id of the jump that it saw last.
//! That id is never stored, so a reader that was just loaded has seen none.

use core::sync::atomic::{AtomicU32, Ordering};

/// A queue's record of its last jump, which is when a runner replaced the game by a load, a restart or a
/// seek. It tells a reader that outlived the old game where to continue.
#[derive(Clone, Copy)]
pub struct Jump {
    pub id: JumpId,
    /// The position (sequence number) of the first event that became readable after the load, restart or
    /// seek.
    pub position: u64,
}

/// Identifies one jump (a load, a restart or a seek). It is never part of a save or a checksum.
#[derive(Clone, Copy, PartialEq)]
pub struct JumpId(u32);

impl Jump {
    pub const NONE: Self = Self { id: JumpId::NONE, position: 0 };

    /// Sets `position`, where readers continue after a load, restart or seek, to 0. Call this when the queue
    /// is reset, since it then numbers its events from 0 again.
    pub fn restart(&mut self) {
        self.position = 0;
    }

    /// Returns the position (sequence number) of the event at which a reader must continue after this jump (a
    /// load, restart or seek). `seen` is the id of the last jump that the reader saw. Returns `None` if the
    /// reader has already seen this jump, or if it has seen none because it is new or was just loaded.
    #[inline]
    pub fn position_after(self, seen: JumpId) -> Option<u64> {
        (seen != self.id && seen != JumpId::NONE).then_some(self.position)
    }
}

impl JumpId {
    pub const NONE: Self = Self(0);

    /// Returns a new id. Ids are unique in the whole process, and not just in one runner, since the same
    /// reader, such as a renderer's, may read from a `Runner` and later from a `Playback`.
    pub fn fresh() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
