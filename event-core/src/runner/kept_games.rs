//! Copies of recent confirmed games, such as those whose checksums a peer may still compare.
//!
//! A desync is reported some frames after the state that differs, and only that state shows which field it
//! was. A copy costs far less than a checkpoint, so a copy is serialized only when a report may need it.

use alloc::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use super::game::Game;
use super::reporter::States;
use super::simulation::Simulation;
use crate::encoding::error::Result;
use crate::frames::FrameCodec;
use crate::registry::CloneRegistry;

/// The most copies of the game that are held. The networking library ggrs can report a desync for any of the
/// last 32 checksums that it sent, and a few more checksums may wait to be sent.
const MAX_COPIES: usize = 48;
/// A copy is dropped once it is older than this many frames, unless fewer than `MIN_COPIES` would be left.
/// Copies must last a while because the packet with a checksum can be lost, so one peer may learn of a desync
/// a few checksums later than the other.
const MAX_AGE: u64 = 256;
const MIN_COPIES: usize = 4;

pub struct KeptGames<S: Simulation> {
    /// The kept games, oldest first.
    copies: VecDeque<KeptGame<S>>,
    /// The serialized copies that were held when a checksum was first found to differ from a peer's (a
    /// desync). They are never dropped, since they are the nearest to its cause.
    at_first_desync: States,
}

struct KeptGame<S: Simulation> {
    frame: u64,
    game: Box<Game<S>>,
    /// The game serialized as in a checkpoint, once a report has needed it.
    stored: OnceLock<Result<Arc<[u8]>>>,
}

impl<S: Simulation<Events: CloneRegistry> + Clone> KeptGames<S> {
    pub fn new() -> Self {
        Self { copies: VecDeque::new(), at_first_desync: States::new() }
    }

    /// Keeps a copy of `game`, whose next frame is `frame`, and drops the copies that are too old or too
    /// many.
    pub fn keep(&mut self, frame: u64, game: &Game<S>) {
        if self.copies.back().is_some_and(|newest| newest.frame == frame) {
            return;
        }
        let mut spare = None;
        while self.copies.len() >= MAX_COPIES
            || self.copies.len() >= MIN_COPIES && self.copies[0].frame + MAX_AGE < frame
        {
            spare = self.copies.pop_front().map(|oldest| oldest.game);
        }
        self.copies.push_back(KeptGame {
            frame,
            game: game.copy_into(spare),
            stored: OnceLock::new(),
        });
    }

    /// Returns the serialized states for a crash report. A game that cannot be serialized is left out, and
    /// the first such error is returned beside the states.
    pub fn states(&self, codec: &FrameCodec<S::Events>) -> (States, Result) {
        let (mut states, mut result) = (self.at_first_desync.clone(), Ok(()));
        for KeptGame { frame, game, stored } in &self.copies {
            let stored = stored.get_or_init(|| {
                let mut bytes = Vec::new();
                game.live(codec).store(&mut bytes, None).map(|()| bytes.into())
            });
            result = result.and(stored.clone().map(|state| _ = states.insert(*frame, state)));
        }
        (states, result)
    }

    pub fn note_desync(&mut self, codec: &FrameCodec<S::Events>) {
        if self.at_first_desync.is_empty() {
            self.at_first_desync = self.states(codec).0;
        }
    }
}
