//! What serde's plain derives write for queues, registries, readers and timers.
//!
//! `docs/formats.md` specifies the forms. Each is an enum, so that a later one can be told apart in
//! formats that do not describe themselves. Only the last variant of each is written.

mod bare;
pub mod group;
mod lists;
pub mod named;
pub mod queue;
pub mod reader;
#[cfg(feature = "alloc")]
pub mod timers;
