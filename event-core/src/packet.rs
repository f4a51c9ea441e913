//! A registry's events as bytes: packets and checksums.

mod checksum;
mod codec;
mod json;
mod peers;
mod printed;
mod tag;

pub use checksum::Checksum;
pub use codec::Codec;
