//! Save games that still open after the events have changed.
//!
//! Put `#[serde(with = "event_core::save")]` on a registry, on [`Timers`](crate::Timers) or on
//! [`Intervals`](crate::Intervals), in a struct that you write in any serde format. Events are found
//! by name, and older versions migrate.
//!
//! # Example: open a save after a patch
//!
//! ```
//! use event_core::prelude::*;
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Event, Serialize, Deserialize)]
//! struct Damage(u32);
//! #[derive(Event, Serialize, Deserialize)]
//! struct Heal(u32);
//!
//! events!(struct Released<Damage>);
//! events!(struct Patched<Heal, Damage>);
//!
//! #[derive(Serialize)]
//! struct OldSave(#[serde(with = "event_core::save")] Released);
//! #[derive(Deserialize)]
//! struct NewSave(#[serde(with = "event_core::save")] Patched);
//!
//! let mut events = Released::new();
//! events.send(Damage(50));
//! let file = serde_json::to_string(&OldSave(events))?;
//!
//! let NewSave(mut events) = serde_json::from_str(&file)?;
//! events.swap_buffers();
//! assert_eq!(events.read::<Damage>()[0].0, 50);
//! # Ok::<(), serde_json::Error>(())
//! ```
//!
//! # Another kind of queue
//!
//! - History beyond what the new queue keeps is dropped, oldest first. A reader counts it as missed.
//! - Only a ring keeps the count of dropped events.
//! - Loading merges nothing. Later sends coalesce with the pending events.
//!
//! # Transient events
//!
//! A transient queue comes back empty, at the position that it had. So does the queue of an event
//! that is transient in only one of the two builds.
//!
//! Transient events may share a name, and are then told apart by their fields. A queue that cannot
//! be found in the save starts over, as after a `reset`, and so do its saved readers.

pub(crate) mod form;
mod pairing;
mod payload;
mod queues;
pub(crate) mod registry;
pub(crate) mod saveable;
mod timers;

pub use saveable::{Saveable, deserialize, serialize};
