//! All that a playtest was told, without the game's type.

use std::time::Duration;

use crate::folder::{Folder, Trace};
use crate::game::Game;
use crate::shapes::Shapes;

#[derive(Clone, Debug)]
pub struct Settings {
    pub seed: u64,
    pub frames: u64,
    pub threads: usize,
    pub tick_limit: Duration,
    pub inputs_per_frame: usize,
    /// With none, it goes by the length of the play.
    pub shrink_frames: Option<u64>,
}

pub struct Engine {
    pub settings: Settings,
    pub shapes: Shapes,
    pub bots: usize,
    pub has_rules: bool,
    pub folder: Option<Folder>,
    /// A game need not be `Send`, so each thread makes its own. It writes its plays to any trace.
    pub new_game: Box<dyn Fn(Option<Trace>) -> Box<dyn Game> + Send + Sync>,
}
