//! Values that a game keeps beside its registry, and that decide when and how often events are seen.
//!
//! The four parts are independent of each other:
//!
//! - `reader`: `EventReader`, a position in one queue, for a system that does not run exactly once a frame.
//! - `timers`: `Timers` and `Intervals`, which send events after a number of ticks.
//! - `index`: `EventIndex`, which groups events by a key, such as the entity that they are aimed at.
//! - `gate`: `EffectGate`, which plays a side effect once, however often a rollback simulates its frame.

#[cfg(feature = "alloc")]
mod gate;
#[cfg(feature = "alloc")]
mod index;
pub(crate) mod reader;
#[cfg(feature = "alloc")]
pub(crate) mod timers;

pub use reader::{EventReader, Unread};
#[cfg(feature = "alloc")]
pub use {
    gate::{Effect, EffectGate},
    index::{EventIndex, Grouped},
    timers::{Intervals, TimerId, Timers},
};
