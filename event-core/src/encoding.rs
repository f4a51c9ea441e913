//! Values as bytes: postcard, with limits and with errors that name their place.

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
