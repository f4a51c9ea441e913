//! A registry's events as bytes: packets and checksums.

pub(crate) mod blocks;
mod checksum;
mod codec;
mod frames;
mod json;
mod peers;
mod printed;
pub(crate) mod routes;
mod tag;
pub(crate) mod writer;

pub use checksum::Checksum;
pub use codec::Codec;
#[cfg(feature = "record")]
pub(crate) use frames::{FrameCodec, check_room};
