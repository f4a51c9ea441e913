//! Takes a runner's checkpoints, and decides which of them are read back.
//!
//! Reading one back takes several times as long as taking it, which a shipped game with a large state
//! cannot spare each time. So it reads back those that are cheap to check, and those that could be the
//! first not to open.

use super::simulation::Simulation;
use super::state::Novelty;
use super::stored::Live;
use crate::encoding::error::Result;

/// A checkpoint with no more bytes than this is always read back.
const SMALL_CHECKPOINT: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum ReadBack {
    Always,
    IfInDoubt,
}

pub struct Checkpointer {
    /// The last checkpoint, kept for its capacity.
    bytes: Vec<u8>,
    /// Knows the variants and the choices of fields that checkpoints had which did read back.
    novelty: Box<Novelty>,
    /// At this length a checkpoint is expected to take half of its limit on memory. It is 0 until one has
    /// been read back.
    safe_len: usize,
}

impl Checkpointer {
    pub fn new() -> Self {
        Self { bytes: Vec::new(), novelty: Box::new(Novelty::new()), safe_len: 0 }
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
        let is_in_doubt = self.novelty.take_has_new_form() || len > self.safe_len;
        let is_cheap = cfg!(debug_assertions) || len <= SMALL_CHECKPOINT;
        if is_in_doubt || is_cheap || read_back == ReadBack::Always {
            self.safe_len = (0.5 * len as f64 / game.check(&self.bytes)?) as usize;
        }
        Ok(())
    }
}
