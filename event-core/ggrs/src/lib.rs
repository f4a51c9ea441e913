#![doc = include_str!("../README.md")]

mod checksums;
mod error;
mod peer;
mod session;
mod sync_test;

pub use error::PeerError;
pub use peer::Peer;
pub use session::Session;
