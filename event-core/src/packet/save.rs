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
//! - A queue with history has no place for the events that `retain` consumed in the saved frame,
//!   and a smaller ring may have none. For each, a reader that had read it before it was consumed
//!   can pass over one later event. No reader sees an event twice.
//!
//! # Transient events
//!
//! A transient queue comes back empty, at the position that it had. So does the queue of an event
//! that is transient in only one of the two builds.
//!
//! Transient events may share a name, and are then told apart by their fields. If those changed too,
//! each takes the highest of their positions: a reader then passes over nothing, but may count too
//! many events as missed.

mod form;
mod pairing;
mod payload;
mod registry;
mod saveable;
mod timers;

pub use saveable::{Saveable, deserialize, serialize};
