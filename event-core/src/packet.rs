//! A registry's events as bytes: packets, checksums and saves.

pub(crate) mod blocks;
mod checksum;
mod codec;
mod json;
pub mod save;

pub use checksum::Checksum;
pub use codec::Codec;
#[cfg(feature = "record")]
pub(crate) use codec::Route;
