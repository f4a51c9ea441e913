//! The configuration of one playtest, in a form that does not depend on the game's type.

use std::time::Duration;

use crate::folder::{Folder, PlayTrace};
use crate::game::ErasedGame;
use crate::shapes::Shapes;

/// The values that the `Playtest` methods of the same names set.
#[derive(Clone, Debug)]
pub struct Settings {
    pub seed: u64,
    pub frames: u64,
    pub threads: usize,
    pub tick_limit: Duration,
    /// If this is `None`, a frame may have one input of the types that `allow` has a rule for, and any number
    /// of other inputs.
    pub inputs_per_frame: Option<usize>,
    /// If this is `None`, the budget for shrinking depends on the length of the failing play.
    pub shrink_frames: Option<u64>,
}

/// Everything that the threads of one playtest share: its settings, the shapes of its events, and a way to
/// make games.
pub struct Engine {
    pub settings: Settings,
    pub shapes: Shapes,
    /// How many bots the user has added.
    pub bots: usize,
    /// The indices in `Shapes::types` of the events that have a rule of `allow`.
    pub ruled_types: Vec<usize>,
    pub folder: Option<Folder>,
    /// Makes a game. A game need not be `Send`, so each thread calls this to make its own. If a `PlayTrace`
    /// is passed, the game writes each play to its files as it runs, in case the process aborts.
    pub new_game: Box<dyn Fn(Option<PlayTrace>) -> Box<dyn ErasedGame> + Send + Sync>,
}

impl Engine {
    pub fn has_rules(&self) -> bool {
        !self.ruled_types.is_empty()
    }

    /// Returns whether one frame may have all these inputs, each given by the index of its type.
    pub fn fits_in_a_frame(&self, types: impl Iterator<Item = usize>) -> bool {
        match self.settings.inputs_per_frame {
            Some(most) => types.count() <= most,
            // A rule sees the state before the frame, so it cannot tell whether an earlier input of the
            // same frame has made this one illegal.
            None => types.filter(|index| self.ruled_types.contains(index)).count() <= 1,
        }
    }
}
