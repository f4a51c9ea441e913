//! A registry's events as bytes: packets and checksums.

pub(crate) mod blocks;
mod checksum;
mod codec;
mod json;

pub use checksum::Checksum;
pub use codec::Codec;
#[cfg(feature = "record")]
pub(crate) use codec::Route;
