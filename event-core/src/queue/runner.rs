//! The parts of a queue that only a runner needs. No other file of `queue` tests for the feature
//! `runner`.
//!
//! `tick` has the operations that a runner performs around a tick, and `senders` finds who sent the
//! pending events. `jump` lets a reader notice a load, a restart or a seek, and `no_jump` replaces it
//! when the feature is off.

#[cfg(feature = "runner")]
mod jump;
#[cfg(not(feature = "runner"))]
mod no_jump;
#[cfg(feature = "runner")]
mod senders;
#[cfg(feature = "runner")]
mod tick;

#[cfg(not(feature = "runner"))]
pub use no_jump::{Jump, JumpId};
#[cfg(feature = "runner")]
pub use {
    jump::{Jump, JumpId},
    tick::{Fate, SwapCounts},
};
