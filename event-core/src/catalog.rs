//! A registry's *stored* events, which are those that are not transient: their table, their migrations and
//! their schema. Packets, saved events and recordings are built on this module.
//!
//! - `persistence` visits only the stored events of a registry. `serde_registry` has the trait that starts
//!   those visits: `table` lists the events, `sum` hashes them for a checksum, and `json` sends one by its
//!   name.
//! - `stored` has the entries of that table: one trait object for each type, which encodes and decodes its
//!   events.
//! - `lineage` lists the older versions of an event, and decodes events that were written at any version.
//! - `describe` discovers the schema of the events, and `file_check` compares the schema with a committed
//!   file.
//! - `staged` holds *staged* events, which are decoded but not yet sent. `sink` passes them to a user's
//!   sink.

mod describe;
mod file_check;
mod json;
mod lineage;
mod persistence;
mod serde_registry;
mod sink;
mod staged;
mod stored;
mod sum;
mod table;

pub use describe::{Description, EventVersions};
pub use file_check::assert_schema_file;
pub use json::JsonEvent;
pub use lineage::{Versioned, decode_block};
pub use serde_registry::SerdeRegistry;
pub use sink::PacketSink;
pub use staged::Staged;
#[cfg(feature = "record")]
pub use stored::QueueState;
pub use stored::StoredEvent;
