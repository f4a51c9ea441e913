//! The stored state of queues, registries, readers and timers.
//!
//! A *snapshot* is what serde's plain derives write. A *save* also has the events' shapes, so it opens
//! after they have changed.

#[cfg(feature = "schema")]
pub mod save;
pub mod snapshot;
