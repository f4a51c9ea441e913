//! Snapshots: what serde's plain derives write for queues, registries, readers and timers.
//!
//! `docs/formats.md` specifies their serialized forms. Each form is an enum with one variant for each
//! version of the form, so that the version can be recognized even in a format that is not self-describing,
//! such as postcard. All variants are read, and only the last is written.
//!
//! - `queue` has the form of a queue. `bare` uses it for a queue on its own. `named` uses it for a queue in
//!   a registry, and adds a *label*: the event's name, field and version.
//! - `group` passes a group's prefix down to the group's queues, for their labels.
//! - `reader` and `timers` have the forms of an `EventReader`, and of `Timers` and `Intervals`.
//! - `lists` has the helpers that write and read lists of events.

mod bare;
pub mod group;
mod lists;
pub mod named;
pub mod queue;
pub mod reader;
#[cfg(feature = "alloc")]
pub mod timers;
