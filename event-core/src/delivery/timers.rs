//! Events that are sent after a number of ticks, once or again and again.

mod api;
pub(crate) mod intervals;
pub(crate) mod once;
pub(crate) mod schedule;
mod wheel;

pub use intervals::Intervals;
pub use once::Timers;
pub use schedule::TimerId;
