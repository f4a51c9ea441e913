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
    pub inputs_per_frame: usize,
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
    pub has_rules: bool,
    pub folder: Option<Folder>,
    /// Makes a game. A game need not be `Send`, so each thread calls this to make its own. If a trace is
    /// passed, the game writes each of its plays to that trace.
    pub new_game: Box<dyn Fn(Option<PlayTrace>) -> Box<dyn ErasedGame> + Send + Sync>,
}
