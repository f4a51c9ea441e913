//! Plays an [`event_core`] game by itself to find its crashes and desyncs, and shrinks each to the few
//! inputs that matter. It needs no generator and no derive: the schema has the shape of each input.
//!
//! ```
//! use event_core::{Simulation, prelude::*};
//! use event_playtest::Playtest;
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Event, Serialize, Deserialize)]
//! #[event(input)]
//! struct Buy { price: u8 }
//! events!(<Buy>);
//!
//! #[derive(Serialize, Deserialize)]
//! struct Game { gold: i32 }
//!
//! impl Simulation for Game {
//!     type Events = Events;
//!
//!     fn tick(&mut self, events: &mut Events) {
//!         if let [buy, ..] = events.read::<Buy>() && self.gold == 100 {
//!             self.gold -= i32::from(buy.price);
//!         }
//!     }
//! }
//!
//! let playtest = Playtest::new(|_seed| Game { gold: 100 }).invariant(|game, _| assert!(game.gold >= 0));
//! let report = playtest.frames(2_000).explore()?;
//! assert!(report.failures()[0].to_string().contains("frame 0: Buy { price: 101 }"));
//! # Ok::<(), event_playtest::PlaytestError>(())
//! ```

mod crew;
mod determinism;
mod dice;
mod engine;
mod error;
mod explore;
mod failure;
mod fault;
mod game;
mod panics;
mod play;
mod playtest;
mod progress;
mod recording;
mod report;
mod seat;
mod shapes;
mod shrink;
mod story;
mod sync;

pub use error::PlaytestError;
pub use failure::{Failure, Shrinking};
/// The generator that a [bot](Playtest::bot) draws from.
pub use fastrand::Rng;
pub use playtest::Playtest;
pub use report::Report;
