//! Events as bytes: postcard, with limits and with errors that name their place.

mod checksum;
mod codec;
pub mod decoder;
pub mod encoder;
pub mod erased;
pub mod error;
pub mod limits;
pub mod packet;
pub mod variants;

pub use checksum::Checksum;
pub use codec::Codec;
#[cfg(feature = "record")]
pub(crate) use codec::Route;
pub use erased::SerdeRegistry;
pub use error::{CodecError, CodecErrorKind};
pub use limits::Limits;
