//! Runs a game's frames, which lets the library record, save and replay the game, and write crash reports.
//!
//! The user implements `Simulation` (in `simulation`) for their state. A `Game` (in `game`) is that state
//! with its registry, and has the only code that runs a frame. Four public types drive a `Game`:
//!
//! - `Runner` (in `live`) plays it and records it.
//! - `Playback` plays it from a recording, and checks it against that recording.
//! - `Fork` plays a copy of it, and records nothing.
//! - `Rollback` keeps a copy of it for each frame that may still be taken back.
//!
//! The other files are the parts of those four:
//!
//! | files | what they do |
//! |---|---|
//! | `inputs` | hold the inputs that wait for the next frame |
//! | `watcher`, `tick_events`, `frame_blocks` | encode a frame's events, and detect a swap inside a tick |
//! | `journal`, `schedule`, `failures` | decide what is recorded and when, and collect the errors |
//! | `stored`, `checkpointer` | write, read and compare saves and checkpoints |
//! | `outputs`, `reporter` | put records in memory and in a file, and write crash reports |
//! | `guessed_records`, `kept_games`, `effects` | serve `Rollback` alone |
//! | `tap`, `restore_point`, `steering` | serve `event-playtest` alone, through the module `tools` |
//!
//! The *tape* is the ring buffer in memory that holds the latest records for a crash report. A game is
//! *intact* unless a panic may have left its state half changed.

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
