//! Serializes and deserializes queues, registries, readers and timers.
//!
//! There are two ways to store them. A *snapshot*, in `snapshot`, is what serde's plain derives write, and
//! has no schema. *Saved events* are what the module `save` writes. They include the events' schema, so
//! they still open after the events have changed.

#[cfg(feature = "schema")]
pub mod save;
pub mod snapshot;
