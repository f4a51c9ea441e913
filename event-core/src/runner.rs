//! Runs a game's frames, and so can record, save, replay and report them.

mod checkpointer;
mod frame_blocks;
mod game;
mod journal;
mod live;
mod opened;
mod playback;
mod reporter;
mod save_file;
mod schedule;
mod simulation;
mod snapshot;
mod state;
mod stored;
mod tap;
mod tick_events;

pub use live::Runner;
pub use opened::State;
pub use playback::Playback;
pub use reporter::Reporter;
pub use save_file::is_save;
pub use simulation::Simulation;

/// For a tool that plays a game whose types it does not know, as `event-playtest` does.
pub mod tools {
    pub use super::snapshot::Snapshot;
    pub use super::tap::{EventType, Sent, Tap};
    pub use crate::schema::shape::{Member, Reference, Shape};
}
