//! Takes a runner's checkpoints, and decides which of them are *read back*: decoded again, to prove that they
//! load as the state that was stored.
//!
//! Reading a checkpoint back takes many times as long as taking it, and a shipped game with a large state
//! cannot afford that each time. So the step that takes a checkpoint reads it back only if the caller demands
//! it, if it is cheap, or if the checkpoint is likely to be the first that does not load.
//!
//! After 30 unchecked checkpoints in a row, the next one gets a *spot check*. That is a weaker check, whose
//! work is spread over the two steps that follow, so that no frame is delayed by all of it:
//!
//! ```text
//! step n       encodes the game, and records the checkpoint
//! step n + 1   decodes the checkpoint's state into a copy
//! step n + 2   encodes the copy, and compares the bytes with the checkpoint's
//! ```
//!
//! If the decoding fails, the runner reports the error. If the comparison does not prove the copy equal,
//! nothing is reported, and the next checkpoint is read back in full.

use core::mem;

use super::simulation::Simulation;
use super::stored::{Live, load_rules};
use crate::encoding::error::Result;
use crate::frames::FrameCodec;
use crate::state::{DecodedCopy, Novelty};

/// A checkpoint with at most this many bytes is always read back (decoded again as a check), since that is
/// cheap.
const SMALL_CHECKPOINT: usize = 64 << 10;
/// At most this many checkpoints in a row are taken without being decoded at once to check that they load.
/// The last of them gets a weaker check, a spot check, in the two frames that follow. This is needed because
/// a checkpoint with no new variant or field can still fail to load, as when a `try_from` refuses one of its
/// values.
const MAX_UNCHECKED: u32 = 31;

/// Whether a checkpoint is decoded again as soon as it is taken, to check that it loads.
#[derive(Clone, Copy)]
pub enum ReadBack<'a> {
    Always,
    /// Decode the checkpoint again unless its state has exactly these bytes, which have just been loaded.
    UnlessSameAs(&'a [u8]),
    /// Decode the checkpoint again only if that is cheap, or if there is a reason to doubt that it loads.
    IfInDoubt,
}

/// The next piece of work in a spot check, which tests that the last checkpoint would load. The work is
/// spread over the runner's two steps after the checkpoint was taken.
enum SpotCheck<S> {
    /// No spot check is under way.
    Nothing,
    /// The runner's next step decodes the checkpoint's state into a copy.
    Decode,
    /// The runner's next step encodes this decoded copy of the state, and compares the bytes with the
    /// checkpoint's.
    Compare(DecodedCopy<S>),
}

/// Encodes a runner's checkpoints, and checks often enough that they would load.
pub struct Checkpointer<S> {
    history: History,
    spot_check: SpotCheck<S>,
}

/// The last checkpoint, and what the earlier ones have proved. None of it depends on the game's type.
struct History {
    /// The uncompressed contents of the last checkpoint. The next checkpoint reuses this buffer.
    bytes: Vec<u8>,
    /// Remembers the variants and the sets of fields that earlier checkpoints had.
    novelty: Box<Novelty>,
    /// An estimate of the length, in bytes, of a checkpoint whose decoded state would take half of the memory
    /// limit. A longer checkpoint is decoded as a check, since it may be over that limit. This is 0 until a
    /// checkpoint has been checked.
    safe_len: usize,
    /// How many checkpoints have been taken since the last one that was proved to load.
    unchecked: u32,
}

impl History {
    fn new() -> Self {
        Self { bytes: Vec::new(), novelty: Box::new(Novelty::new()), safe_len: 0, unchecked: 0 }
    }

    fn distrust(&mut self) {
        *self.novelty = Novelty::new();
        self.safe_len = 0;
    }

    /// Notes that `bytes` holds a new checkpoint, and returns whether it must be read back at once.
    fn note_taken(&mut self, read_back: ReadBack<'_>) -> bool {
        let len = self.bytes.len();
        self.unchecked += 1;
        // The checkpoint at which `unchecked` reaches the maximum gets a delayed spot check, which resets the
        // count. So the count passes the maximum only if that check failed, was inconclusive, or had not
        // finished before this checkpoint.
        let is_overdue = self.unchecked > MAX_UNCHECKED;
        let is_in_doubt = self.novelty.take_has_new_form() || len > self.safe_len || is_overdue;
        let is_cheap = cfg!(debug_assertions) || len <= SMALL_CHECKPOINT;
        let is_demanded = match read_back {
            ReadBack::Always => true,
            ReadBack::UnlessSameAs(state) => !self.bytes.starts_with(state),
            ReadBack::IfInDoubt => false,
        };
        is_in_doubt || is_cheap || is_demanded
    }

    /// Notes that the last checkpoint has been proved to load. `share_of_memory` is the memory that its
    /// decoded state takes, as a fraction of the limit.
    fn note_checked(&mut self, share_of_memory: f64) {
        self.unchecked = 0;
        self.safe_len = (0.5 * self.bytes.len() as f64 / share_of_memory) as usize;
    }
}

impl<S: Simulation> Checkpointer<S> {
    pub fn new() -> Self {
        Self { history: History::new(), spot_check: SpotCheck::Nothing }
    }

    /// Forgets what earlier checkpoints have proved, so that the next one is decoded again to check that it
    /// loads.
    pub fn distrust(&mut self) {
        self.history.distrust();
        self.spot_check = SpotCheck::Nothing;
    }

    /// The contents of the checkpoint that was taken last.
    pub fn last(&self) -> &[u8] {
        &self.history.bytes
    }

    /// Encodes `game` as a checkpoint, and returns its uncompressed contents. It also checks that they load,
    /// if `read_back` demands it, the check is cheap, or there is a reason for doubt. An unfinished spot
    /// check (a delayed check) of the previous checkpoint is abandoned.
    pub fn take(&mut self, game: &Live<'_, S>, read_back: ReadBack<'_>) -> Result<&[u8]> {
        if let Err(error) = self.store_and_check(game, read_back) {
            self.distrust();
            return Err(error);
        }
        Ok(&self.history.bytes)
    }

    fn store_and_check(&mut self, game: &Live<'_, S>, read_back: ReadBack<'_>) -> Result {
        self.spot_check = SpotCheck::Nothing;
        game.store(&mut self.history.bytes, Some(&mut self.history.novelty))?;
        if self.history.note_taken(read_back) {
            let share_of_memory = game.check(&self.history.bytes)?;
            self.history.note_checked(share_of_memory);
        } else if self.history.unchecked == MAX_UNCHECKED {
            self.spot_check = SpotCheck::Decode;
        }
        Ok(())
    }

    #[inline]
    pub fn has_spot_check(&self) -> bool {
        !matches!(self.spot_check, SpotCheck::Nothing)
    }

    /// Does the next half of the spot check, which tests over two frames that the last checkpoint loads. It
    /// either decodes the state, or compares the decoded copy. An error says why that checkpoint does not
    /// load.
    #[cold]
    pub fn continue_spot_check(&mut self, codec: &FrameCodec<S::Events>) -> Result {
        match mem::replace(&mut self.spot_check, SpotCheck::Nothing) {
            SpotCheck::Nothing => {}
            SpotCheck::Decode => {
                let copy = DecodedCopy::of(&self.history.bytes, load_rules::<S>(codec))?;
                self.spot_check = SpotCheck::Compare(copy);
            }
            SpotCheck::Compare(copy) => {
                if copy.is_surely_the_same(&self.history.bytes) {
                    self.history.note_checked(copy.share_of_memory);
                }
            }
        }
        Ok(())
    }
}
