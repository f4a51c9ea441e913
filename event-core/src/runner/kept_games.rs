//! Copies of recent confirmed games, such as those whose checksums a peer may still compare.
//!
//! Word of a desync comes some frames after the state that differs, and only that state can name the field.
//! A copy costs far less than a checkpoint, so each is serialized only once a report may need it.

use alloc::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use super::game::Game;
use super::reporter::States;
use super::simulation::Simulation;
use crate::encoding::error::Result;
use crate::frames::FrameCodec;
use crate::registry::CloneRegistry;

/// ggrs can report a desync for any of the last 32 checksums that it sent, and a few more may wait to be sent.
const MAX_COPIES: usize = 48;
/// A copy goes once it is this many frames old, unless fewer than `MIN_COPIES` would be left. The packet
/// with a checksum can be lost, so one peer may learn of a desync a few checksums later than the other.
const MAX_AGE: u64 = 256;
const MIN_COPIES: usize = 4;

pub struct KeptGames<S: Simulation> {
    /// Oldest first.
    copies: VecDeque<KeptGame<S>>,
    /// The states that were held at the first desync. They stay, since they are the nearest to its cause.
    at_first_desync: States,
}

struct KeptGame<S: Simulation> {
    frame: u64,
    game: Box<Game<S>>,
    stored: OnceLock<Result<Arc<[u8]>>>,
}

impl<S: Simulation<Events: CloneRegistry> + Clone> KeptGames<S> {
    pub fn new() -> Self {
        Self { copies: VecDeque::new(), at_first_desync: States::new() }
    }

    /// Keeps a copy of the game before `frame`.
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

    /// The states for a report, and the first error of those that could not be stored.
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
