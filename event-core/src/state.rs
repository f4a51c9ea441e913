//! A game's state as [MessagePack](https://msgpack.org) with its names. Nothing here knows a registry.
//!
//! `encoder` and `decoder` go between Rust values and bytes. `node` looks into such bytes without their
//! types, which is how states are printed and compared. Two checks keep serde from losing data in silence:
//! `read_back` when a state is stored, and `losses` when one is loaded.

mod compare;
mod compression;
mod decoder;
mod encoder;
mod json;
mod losses;
mod narrowing;
mod node;
mod notes;
mod numbers;
mod path;
mod probe;
mod read_back;
mod reading;
mod removed;
pub mod save_file;
mod saved_timers;
mod text;
mod token;

pub use compare::{RecordedState, first_difference, first_shared_difference};
pub use decoder::decode;
pub use encoder::{encode, encode_noting, encode_to_compare};
pub use losses::{Rules, load};
pub use node::{Document, Node};
pub use notes::Novelty;
pub use path::{follow, without_elements};
pub use probe::Prober;
pub use read_back::{DecodedCopy, check_read_back};
pub use saved_timers::open_saved_timers;
pub use text::Indented;
