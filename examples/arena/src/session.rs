//! A game that is played, or one that is replayed.

use std::fs::File;
use std::io::Seek;

use anyhow::Result;
use arena_movement::Command;
use event_core::{Playback, RecordingError, Runner, inspect};

use crate::events::ArenaEvents;
use crate::game::{Game, Rules};

pub enum Session {
    /// The error is the first that a step returned, such as a full disk.
    Playing(Box<Runner<Game>>, Option<RecordingError>),
    Replaying(Box<Playback<Game, File>>),
}

impl Session {
    pub fn play(seed: u64) -> Result<Self> {
        Ok(Self::Playing(Box::new(Runner::new(Game::new(seed, Rules::default()))?), None))
    }

    pub fn replay(mut file: File, rules: Rules) -> Result<Self> {
        // The recording of a hand-written loop has no first state, so the seed must give it.
        let seed =
            inspect::Reader::new(&file)?.metadata().get("seed").map_or(Ok(0), |it| it.parse())?;
        file.rewind()?;
        Ok(Self::Replaying(Box::new(Playback::new(Game::new(seed, rules), file)?)))
    }

    /// Returns `false` at the end of a replay, which ignores `commands`.
    pub fn step(&mut self, commands: impl IntoIterator<Item = Command>) -> Result<bool> {
        Ok(match self {
            Self::Playing(runner, trouble) => {
                runner.inputs().send_batch(commands);
                // The tick has run all the same, and a full disk is no reason to end the player's game.
                if let Err(error) = runner.step() {
                    trouble.get_or_insert(error);
                }
                true
            }
            Self::Replaying(playback) => playback.step()?,
        })
    }

    pub fn view(&self) -> (&Game, &ArenaEvents) {
        match self {
            Self::Playing(runner, _) => (runner.state(), runner.events()),
            Self::Replaying(playback) => (playback.state(), playback.events()),
        }
    }
}
