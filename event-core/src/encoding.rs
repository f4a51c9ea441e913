//! Values as bytes: postcard, with limits and with errors that name their place.

pub mod decoder;
pub mod digest;
pub mod encoder;
pub mod error;
pub mod limits;
pub mod printable;
pub mod variants;

pub use error::{CodecError, CodecErrorKind};
pub use limits::Limits;
