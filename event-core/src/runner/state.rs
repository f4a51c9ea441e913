//! A game's state as [MessagePack](https://msgpack.org) with its names. Nothing here knows a registry.

mod decode;
mod difference;
mod encoder;
mod node;

pub use decode::{decode, reads};
pub use difference::{Original, first_difference};
pub use encoder::{encode, encode_to_compare};
pub use node::Node;
