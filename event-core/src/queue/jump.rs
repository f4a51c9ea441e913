//! A runner's load, restart or seek replaces its queues. Readers inside the game's state are replaced
//! with them, and have seen no jump. Those outside it last saw another one, and go on from this.
//!
//! Without the feature `runner`, these types are empty.

/// The last jump of a queue.
#[derive(Clone, Copy)]
pub struct Jump {
    pub id: JumpId,
    /// The position of the first event after it.
    #[cfg(feature = "runner")]
    pub position: u64,
}

/// It is never stored or compared.
#[derive(Clone, Copy, PartialEq)]
pub struct JumpId(#[cfg(feature = "runner")] u32);

impl Jump {
    pub const NONE: Self = Self {
        id: JumpId::NONE,
        #[cfg(feature = "runner")]
        position: 0,
    };

    /// For a queue whose positions start over.
    pub fn restart(&mut self) {
        #[cfg(feature = "runner")]
        {
            self.position = 0;
        }
    }

    /// Where a reader that last saw the jump `seen` goes on, if that was another one.
    #[inline]
    pub fn position_after(self, seen: JumpId) -> Option<u64> {
        #[cfg(feature = "runner")]
        let position = self.position;
        #[cfg(not(feature = "runner"))]
        let position = 0;
        (seen != self.id && seen != JumpId::NONE).then_some(position)
    }
}

impl JumpId {
    pub const NONE: Self = Self(
        #[cfg(feature = "runner")]
        0,
    );

    /// It is unique in the process, since one renderer may show a game and then a playback.
    #[cfg(feature = "runner")]
    pub fn fresh() -> Self {
        use core::sync::atomic::{AtomicU32, Ordering};
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
