//! Describes the bytes of every event, and compares two such descriptions. This module knows no registry.
//!
//! A *shape* is the structure of a type as serde sees it. For example, `struct Damage { amount: u32 }`
//! has the shape "a struct with a field `amount`, which is a `u32`". A *schema* holds the name, version
//! and shape of each event. A *member* is a field, a variant or an element of a tuple.
//!
//! - `shape` and `model` define shapes and the `Schema`.
//! - `discovery` learns the shape of a Rust type from its `Deserialize`.
//! - `json` writes and reads the schema file, and `fingerprint` hashes a schema.
//! - `compare` finds the differences between two schemas, and `changes` says what each difference breaks.
//! - `error` has the error of making, reading or accepting a schema.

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
