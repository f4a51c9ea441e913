//! Values beside a registry that decide when and how often its events are seen.

#[cfg(feature = "alloc")]
mod gate;
mod reader;
#[cfg(feature = "alloc")]
mod timers;

pub use reader::{EventReader, Unread};
#[cfg(feature = "alloc")]
pub use {
    gate::{Effect, EffectGate},
    timers::{TimerId, Timers},
};
