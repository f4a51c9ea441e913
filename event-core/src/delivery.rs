//! Values beside a registry that decide when and how often its events are seen.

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
