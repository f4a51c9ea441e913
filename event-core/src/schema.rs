//! A description of the bytes of every event.

mod changes;
mod compare;
pub mod discovery;
mod error;
mod fingerprint;
mod json;
mod model;
pub mod shape;

pub use changes::{Change, ChangeKind, Changes};
pub use error::SchemaError;
#[cfg(feature = "record")]
pub use json::MAX_SCHEMA_BYTES;
pub use model::Schema;
