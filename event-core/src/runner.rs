//! Runs a game's frames, and so can record, save, replay and report them.
//!
//! A `Game` is a state with its events, and the only code that runs a frame. Four types drive one: a
//! `Runner` records it, a `Playback` checks it against a recording, a `Fork` only plays it, and a
//! `Rollback` keeps a copy for each frame that may yet be taken back.

mod checkpointer;
mod effects;
mod failures;
mod fork;
mod frame_blocks;
mod game;
mod guessed_records;
mod inputs;
mod journal;
mod kept_games;
mod live;
mod outputs;
mod playback;
mod reporter;
mod restore_point;
mod rollback;
mod schedule;
mod simulation;
mod steering;
mod stored;
mod tap;
mod tick_events;
mod watcher;

pub use effects::Effects;
pub use fork::Fork;
pub use live::Runner;
pub use playback::Playback;
pub use reporter::Reporter;
pub use rollback::Rollback;
pub use simulation::Simulation;

/// What `event-playtest` needs to play a game whose types it does not know. It may change in any release.
#[doc(hidden)]
pub mod tools {
    pub use super::restore_point::RestorePoint;
    pub use super::simulation::restores_by_default;
    pub use super::steering::{abandon, load_with, record_inputs_and_halt};
    pub use super::tap::{EventType, Sent, Tap};
    pub use crate::dynamic::cursor::{Cursor, Scalar, Token};
    pub use crate::schema::shape::{Member, Reference, Shape, Types};
}
