//! Takes a runner's checkpoints, and decides which of them are read back.
//!
//! Reading one back takes several times as long as taking it, which a shipped game with a large state
//! cannot spare each time. So it reads back those that are cheap to check, those that are likely to be the
//! first not to open, and a few of the others.

use super::simulation::Simulation;
use super::stored::Live;
use crate::encoding::error::Result;
use crate::state::Novelty;

/// A checkpoint with no more bytes than this is always read back.
const SMALL_CHECKPOINT: usize = 64 << 10;
/// At most this many checkpoints in a row are not read back. A checkpoint with no new variant or field can
/// still fail to open, as when a `try_from` refuses one of its values.
const MAX_UNREAD: u32 = 31;

#[derive(Clone, Copy, PartialEq)]
pub enum ReadBack {
    Always,
    IfInDoubt,
}

pub struct Checkpointer {
    /// The last checkpoint, kept for its capacity.
    bytes: Vec<u8>,
    /// Remembers the variants and the sets of fields that earlier checkpoints had.
    novelty: Box<Novelty>,
    /// At this length a checkpoint is expected to take half of its limit on memory. It is 0 until one has
    /// been read back.
    safe_len: usize,
    /// How many were taken since the last that was read back.
    unread: u32,
}

impl Checkpointer {
    pub fn new() -> Self {
        Self { bytes: Vec::new(), novelty: Box::new(Novelty::new()), safe_len: 0, unread: 0 }
    }

    /// Forgets what earlier checkpoints have shown.
    pub fn distrust(&mut self) {
        (*self.novelty, self.safe_len) = (Novelty::new(), 0);
    }

    /// The contents of the checkpoint that was taken last.
    pub fn last(&self) -> &[u8] {
        &self.bytes
    }

    pub fn take<S: Simulation>(
        &mut self,
        game: &Live<'_, S>,
        read_back: ReadBack,
    ) -> Result<&[u8]> {
        self.store_and_check(game, read_back).inspect_err(|_| self.distrust())?;
        Ok(&self.bytes)
    }

    fn store_and_check<S: Simulation>(
        &mut self,
        game: &Live<'_, S>,
        read_back: ReadBack,
    ) -> Result {
        game.store(&mut self.bytes, Some(&mut self.novelty))?;
        let len = self.bytes.len();
        self.unread += 1;
        let is_in_doubt =
            self.novelty.take_has_new_form() || len > self.safe_len || self.unread > MAX_UNREAD;
        let is_cheap = cfg!(debug_assertions) || len <= SMALL_CHECKPOINT;
        if is_in_doubt || is_cheap || read_back == ReadBack::Always {
            self.unread = 0;
            self.safe_len = (0.5 * len as f64 / game.check(&self.bytes)?) as usize;
        }
        Ok(())
    }
}
