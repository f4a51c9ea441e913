//! Converts values to bytes and back, in postcard's format. This module knows no registry.
//!
//! postcard has no depth limit, decodes any number of empty elements from a few bytes, and drops serde's
//! error messages. So postcard handles only the scalars here. `encoder` and `decoder` handle the nesting
//! around them, enforce the `limits`, and give each `error` a path such as `Damage.source.kind`.
//!
//! # Checking a value while it is written
//!
//! postcard's bytes have no field names or type marks. If a type's `Serialize` disagrees with its
//! `Deserialize`, the bytes may silently decode as another value. So events are checked as they are
//! written:
//!
//! - `layout` lists the serializer calls that are expected for a type. The list is made from what the
//!   type's `Deserialize` reads.
//! - `place` has the trait by which the encoder tracks how far along the layout it is. `signature` is the
//!   fast implementation, and `cursor` is the slower one that accepts more.
//! - `transcript` records what a value wrote, so that the value can be compared with its decoded copy.
//! - `checked` runs these checks, the cheapest first.
//!
//! # The other files
//!
//! - `output` has the trait for what the encoder writes to: a buffer, a transcript, or the hash in
//!   `digest`.
//! - `unordered` recognizes hash maps and hash sets, whose iteration order must not affect the bytes.
//! - `json` parses an event that a person typed.

mod checked;
mod cursor;
pub mod decoder;
pub mod digest;
pub mod encoder;
pub mod error;
pub mod json;
pub mod layout;
pub mod limits;
mod output;
mod place;
mod signature;
pub mod transcript;
pub mod unordered;

pub use checked::EncodeChecked;
pub use error::{CodecError, CodecErrorKind};
pub use limits::Limits;
