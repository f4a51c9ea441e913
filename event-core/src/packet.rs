//! A registry's events as bytes for a peer: packets and checksums.
//!
//! A packet is a short *tag* that identifies its schema (`tag`), followed by a frame as the module `frames`
//! encodes it. `codec` has the public `Codec`, and `peers` keeps the builds whose packets a codec accepts.
//! `json` adds `Codec::send_json`, which uses `printed` to read the JSON that `eventlog` prints. `checksum`
//! has the `Checksum` that peers compare to find a desync.

mod checksum;
mod codec;
mod json;
mod peers;
mod printed;
mod tag;

pub use checksum::Checksum;
pub use codec::Codec;
