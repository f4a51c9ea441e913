//! What a queue has only for the sake of a runner. No other file of `queue` tests for that feature.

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
