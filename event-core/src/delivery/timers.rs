//! Events that are sent after a number of ticks, once or again and again.

mod api;
mod intervals;
mod once;
pub(crate) mod schedule;
#[cfg(feature = "serde")]
mod snapshot;
mod wheel;

pub use intervals::Intervals;
pub use once::Timers;
pub use schedule::TimerId;
