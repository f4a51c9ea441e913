//! Compares each run of a frame with its first. ggrs would compare only their checksums, which name no field.

use std::collections::BTreeMap;

use event_core::{CloneRegistry, Fork, Mismatch, RecordingError, Rollback, Simulation};

pub struct SyncTest<S: Simulation> {
    /// How many frames the session goes back in each `advance_frame`.
    pub distance: u64,
    /// That of the game after the last step. ggrs compares it too, in case no path shows a difference.
    pub checksum: Option<u64>,
    /// The game as it first was before each frame that may be reached again, with its checksum.
    first_runs: BTreeMap<u64, (Fork<S>, u64)>,
}

impl<S: Simulation<Events: CloneRegistry> + Clone> SyncTest<S> {
    pub fn new(distance: usize) -> Self {
        Self { distance: distance as u64, checksum: None, first_runs: BTreeMap::new() }
    }

    /// Looks at the game after a step.
    pub fn check(&mut self, game: &Rollback<S>) -> Result<Option<Mismatch>, RecordingError> {
        self.checksum = None;
        let checksum = *self.checksum.insert(game.checksum()?);
        match self.first_runs.get(&game.frame()) {
            Some(&(_, first)) if first == checksum => Ok(None),
            Some((first, _)) => first.first_difference(&game.fork()?),
            None => {
                self.first_runs.retain(|&frame, _| frame > game.confirmed_frames());
                self.first_runs.insert(game.frame(), (game.fork()?, checksum));
                Ok(None)
            }
        }
    }
}
