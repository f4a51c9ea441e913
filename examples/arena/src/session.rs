//! A game that is played, or one that is replayed.

use std::fs::File;
use std::io::Seek;

use anyhow::Result;
use arena_movement::Command;
use event_core::{Playback, Runner, inspect};

use crate::events::ArenaEvents;
use crate::game::{Game, Rules};

pub enum Session {
    Playing(Box<Runner<Game>>),
    Replaying(Box<Playback<Game, File>>),
}

impl Session {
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
            Self::Playing(runner) => {
                runner.inputs().send_batch(commands);
                runner.step().map(|()| true)?
            }
            Self::Replaying(playback) => playback.step()?,
        })
    }

    pub fn view(&self) -> (&Game, &ArenaEvents) {
        match self {
            Self::Playing(runner) => (runner.state(), runner.events()),
            Self::Replaying(playback) => (playback.state(), playback.events()),
        }
    }
}
