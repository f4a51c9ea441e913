//! Events that are sent after a number of ticks, once or repeatedly.
//!
//! `Timers` (in `once`) and `Intervals` (in `intervals`) are thin wrappers around a `Schedule` (in
//! `schedule`), which stores the timers and sends their events. The schedule finds the timers that are due
//! with the timing wheel in `wheel`. The macro in `api` generates the methods that the two public types
//! share.
//!
//! In this module, a *tick* is one call of the `tick` method of those types. A timer is *waiting* until it
//! is cancelled or, unless it repeats, until it has sent its event. After that it is *finished*.

mod api;
pub(crate) mod intervals;
pub(crate) mod once;
pub(crate) mod schedule;
mod wheel;

pub use intervals::Intervals;
pub use once::Timers;
pub use schedule::TimerId;
