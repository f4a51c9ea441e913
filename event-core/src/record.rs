//! Recordings: files with a header, and then the events of each frame and some checkpoints, all with
//! checksums.
//!
//! This module has the recorders and the `Replay` for a *hand-written loop*, which is a game that runs its
//! own frames and uses no `Runner`. The module `runner` builds on the same parts.
//!
//! | files | what they do |
//! |---|---|
//! | `file` | reads and writes the bytes of a recording, and knows no registry |
//! | `recorder`, `flight` | record to a file, or to a ring buffer in memory (the *tape*) |
//! | `capture`, `sink` | turn frames into records, and pass the records to a file or a tape |
//! | `frame_check` | checks that each frame directly follows the one before |
//! | `replay`, `feed` | read a recording, and send its events |
//! | `verifier`, `comparison` | compare a game's events with the recorded ones |
//! | `error` | has `RecordingError` |
//!
//! A *record* is one unit of a file, such as a frame or a checkpoint. A frame is *refused* if it could not be
//! recorded. A record with the reason then takes its place, so later frames keep their numbers.

mod capture;
pub(crate) mod comparison;
mod error;
pub(crate) mod feed;
pub(crate) mod file;
pub(crate) mod flight;
mod frame_check;
mod recorder;
mod replay;
pub(crate) mod sink;
mod verifier;

pub use error::RecordingError;
pub use file::{Checkpoint, CheckpointKind};
pub use flight::FlightRecorder;
pub use recorder::Recorder;
pub use replay::Replay;
