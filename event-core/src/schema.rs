//! A description of the bytes of every event.

mod changes;
mod compare;
pub mod discovery;
mod error;
mod fingerprint;
mod json;
mod model;
pub mod shape;

pub use changes::{Change, Changes};
pub use error::SchemaError;
pub use model::Schema;
#[cfg(feature = "record")]
pub use {changes::ChangeKind, json::MAX_SCHEMA_BYTES};
