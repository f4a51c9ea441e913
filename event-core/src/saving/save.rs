//! Stores events and timers in your own save file, so that they still load after the events have changed.
//!
//! Put `#[serde(with = "event_core::save")]` on a registry, on [`Timers`](crate::Timers) or on
//! [`Intervals`](crate::Intervals), in a struct that you write in any serde format. What this module writes
//! is called *saved events*, or *saved timers*. On loading, events are matched by name, and older versions
//! are migrated.
//!
//! # Example: open saved events after a patch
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
//! # Loading into another kind of queue
//!
//! An event may have another kind of queue than it had when it was saved:
//!
//! - History beyond what the new queue keeps is dropped, oldest first. A reader counts those events as
//!   missed.
//! - The count of dropped events is kept only if the new queue is a ring.
//! - Loading does not merge any events, even in a coalescing queue. Later sends can merge with the pending
//!   events that were loaded.
//!
//! # Transient events
//!
//! The events of a transient queue are not saved. The queue is loaded empty, but keeps its position, so a
//! saved reader continues with the next event that is sent. The same holds for an event that is transient
//! in only one of the two builds.
//!
//! Transient events may share a name, and are then matched by their fields in the registry. A queue that
//! has no match in the saved events starts over, as after a `reset`, and so do its saved readers.

// `saveable` has the entry points and their trait, which `registry` and `timers` implement. `form` defines
// what is serialized, with `payload` for the encoded events. For a registry, `queues` erases the types of
// this build's queues, and `pairing` matches them with the saved ones.
pub(crate) mod form;
mod pairing;
mod payload;
mod queues;
pub(crate) mod registry;
pub(crate) mod saveable;
mod timers;

pub use saveable::{Saveable, deserialize, serialize};
