//! Copies of the last half minute, one for each second, to go back to.

use std::collections::VecDeque;

use event_core::{Fork, RecordingError, Runner};

use crate::game::Game;

const FRAMES_IN_A_SECOND: u64 = 20;
const SECONDS: usize = 30;

#[derive(Default)]
pub struct Undo {
    /// Oldest first.
    forks: VecDeque<Fork<Game>>,
}

impl Undo {
    /// Call it before each step. It goes by the game's own clock, since the runner's counts on through an undo.
    pub fn remember(&mut self, runner: &Runner<Game>) -> Result<(), RecordingError> {
        let last = self.forks.back().map(|fork| fork.state().frame);
        if last.is_none_or(|last| runner.state().frame >= last + FRAMES_IN_A_SECOND) {
            self.forks.drain(..self.forks.len().saturating_sub(SECONDS));
            self.forks.push_back(runner.fork()?);
        }
        Ok(())
    }

    /// Goes back by one to two seconds, or as far as it can. It is a load, so a recording has it too.
    pub fn go_back(&mut self, runner: &mut Runner<Game>) -> Result<(), RecordingError> {
        let now = runner.state().frame;
        let is_too_recent = |fork: &Fork<Game>| fork.state().frame + FRAMES_IN_A_SECOND > now;
        while self.forks.len() > 1 && self.forks.back().is_some_and(is_too_recent) {
            self.forks.pop_back();
        }
        self.forks.back().map_or(Ok(()), |fork| runner.load(&fork.save()?))
    }
}
