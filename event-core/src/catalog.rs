//! A registry's stored events: their table, their migrations and their schema.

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
