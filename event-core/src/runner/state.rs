//! A game's state as [MessagePack](https://msgpack.org) with its names. Nothing here knows a registry.

mod decode;
mod difference;
mod encoder;
mod json;
mod node;
mod path;
mod saved_timers;
mod text;

pub use decode::{decode, reads};
pub use difference::{Original, first_difference, first_shared_difference};
pub use encoder::{encode, encode_to_compare};
pub use node::Node;
pub use path::follow;
pub use saved_timers::open_saved_timers;
pub use text::Indented;
