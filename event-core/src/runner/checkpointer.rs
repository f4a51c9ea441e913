//! Takes a runner's checkpoints, and decides which of them are *read back*: decoded again, to prove that they
//! open as the state that was stored.
//!
//! Reading a checkpoint back takes many times as long as taking it, which a shipped game with a large state
//! cannot spare each time. So the step that takes a checkpoint reads it back only if that is cheap, or if the
//! checkpoint is likely to be the first that does not open. One in 32 of the others gets a *spot check*, whose
//! work is spread over the two steps that follow.

use core::mem;

use super::simulation::Simulation;
use super::stored::{Live, load_rules};
use crate::encoding::error::Result;
use crate::frames::FrameCodec;
use crate::state::{DecodedCopy, Novelty};

/// A checkpoint with no more bytes than this is always read back.
const SMALL_CHECKPOINT: usize = 64 << 10;
/// At most this many checkpoints in a row go unchecked. A checkpoint with no new variant or field can still fail
/// to open, as when a `try_from` refuses one of its values.
const MAX_UNCHECKED: u32 = 31;

/// When the step that takes a checkpoint also reads it back.
#[derive(Clone, Copy, PartialEq)]
pub enum ReadBack {
    Always,
    /// Only if that is cheap, or if there is a reason to doubt that the checkpoint opens.
    IfInDoubt,
}

/// The work that is left of the spot check of the last checkpoint.
enum SpotCheck<S> {
    Nothing,
    Decode,
    Compare(DecodedCopy<S>),
}

pub struct Checkpointer<S> {
    /// The contents of the last checkpoint. The next one reuses this buffer.
    bytes: Vec<u8>,
    /// Remembers the variants and the sets of fields that earlier checkpoints had.
    novelty: Box<Novelty>,
    /// The length at which a checkpoint is expected to take half of the limit on memory once decoded. A longer
    /// one is read back, since it may be over that limit. This is 0 until a checkpoint has been read back.
    safe_len: usize,
    /// How many checkpoints were taken since the last one that was checked.
    unchecked: u32,
    spot_check: SpotCheck<S>,
}

impl<S: Simulation> Checkpointer<S> {
    pub fn new() -> Self {
        Self {
            bytes: Vec::new(),
            novelty: Box::new(Novelty::new()),
            safe_len: 0,
            unchecked: 0,
            spot_check: SpotCheck::Nothing,
        }
    }

    /// Forgets what earlier checkpoints have proved, so that the next one is read back.
    pub fn distrust(&mut self) {
        *self.novelty = Novelty::new();
        self.safe_len = 0;
        self.spot_check = SpotCheck::Nothing;
    }

    /// The contents of the checkpoint that was taken last.
    pub fn last(&self) -> &[u8] {
        &self.bytes
    }

    /// Stores the game, and returns the contents of the checkpoint.
    pub fn take(&mut self, game: &Live<'_, S>, read_back: ReadBack) -> Result<&[u8]> {
        self.store_and_check(game, read_back).inspect_err(|_| self.distrust())?;
        Ok(&self.bytes)
    }

    fn store_and_check(&mut self, game: &Live<'_, S>, read_back: ReadBack) -> Result {
        self.spot_check = SpotCheck::Nothing;
        game.store(&mut self.bytes, Some(&mut self.novelty))?;
        let len = self.bytes.len();
        self.unchecked += 1;
        // The count gets this far only if the spot check proved nothing, or had no steps to run in.
        let is_overdue = self.unchecked > MAX_UNCHECKED;
        let is_in_doubt = self.novelty.take_has_new_form() || len > self.safe_len || is_overdue;
        let is_cheap = cfg!(debug_assertions) || len <= SMALL_CHECKPOINT;
        if is_in_doubt || is_cheap || read_back == ReadBack::Always {
            let share_of_memory = game.check(&self.bytes)?;
            self.note_checked(share_of_memory);
        } else if self.unchecked == MAX_UNCHECKED {
            self.spot_check = SpotCheck::Decode;
        }
        Ok(())
    }

    /// Notes that the last checkpoint opens, and takes this share of the limit on memory.
    fn note_checked(&mut self, share_of_memory: f64) {
        self.unchecked = 0;
        self.safe_len = (0.5 * self.bytes.len() as f64 / share_of_memory) as usize;
    }

    #[inline]
    pub fn has_spot_check(&self) -> bool {
        !matches!(self.spot_check, SpotCheck::Nothing)
    }

    /// Does one step's share of the spot check. An error says why the last checkpoint does not open.
    #[cold]
    pub fn continue_spot_check(&mut self, codec: &FrameCodec<S::Events>) -> Result {
        match mem::replace(&mut self.spot_check, SpotCheck::Nothing) {
            SpotCheck::Nothing => {}
            SpotCheck::Decode => {
                let copy = DecodedCopy::of(&self.bytes, load_rules::<S>(codec))?;
                self.spot_check = SpotCheck::Compare(copy);
            }
            SpotCheck::Compare(copy) => {
                if copy.is_surely_the_same(&self.bytes) {
                    self.note_checked(copy.share_of_memory);
                }
            }
        }
        Ok(())
    }
}
