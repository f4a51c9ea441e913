//! Runs a game's frames, and so can record, save, replay and report them.

mod frame_blocks;
mod game;
mod journal;
mod live;
mod playback;
mod reporter;
mod save_file;
mod schedule;
mod simulation;
mod state;
mod tick_events;

pub use live::Runner;
pub use playback::Playback;
pub use reporter::Reporter;
pub use simulation::Simulation;
