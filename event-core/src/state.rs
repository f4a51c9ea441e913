//! Converts a game's state to [MessagePack](https://msgpack.org) and back, and checks that serde loses no
//! data on the way. This module knows no registry.
//!
//! A *stored state* is the bytes of one state. Saves, checkpoints and restore points all start their contents
//! with a stored state. Unlike an encoded event, it has the names of its fields and variants. So it needs no
//! schema, a later build can load it after the types have changed, and a tool can print it without those
//! types.
//!
//! # Writing and reading
//!
//! - `token` defines how each kind of value starts in the bytes.
//! - `encoder` is the `Serializer`, and `decoder` is the `Deserializer`.
//! - `save_file` adds the header and the checksum of a save, or of a checkpoint in a file. `compression`
//!   compresses what follows that header.
//!
//! # Checking that nothing is lost
//!
//! serde can lose data without an error. For example, it skips a stored field that the type does not have.
//! Two checks prevent that:
//!
//! - `read_back` runs when a state is stored. It decodes the new bytes, and compares the result with the
//!   game's state. `notes` collects what that check needs to know about the state's Rust types.
//! - `losses` runs when a state is loaded. It refuses the load if a stored field is not read, unless the game
//!   has listed that field (see `removed`). `narrowing` and `numbers` find stored values that the load has
//!   changed.
//!
//! Most of the complexity of both checks comes from *serde's buffer*. Under the attributes `flatten`, `tag`
//! and `untagged`, serde first copies a whole value into a private tree, and then deserializes the real type
//! from that tree. The decoder sees only the copying, and not which parts are used afterwards. `reading`
//! holds what the decoder did see, and `probe` finds out the rest, by decoding altered versions of the stored
//! state.
//!
//! # Looking inside without the types
//!
//! - `node` walks a stored state.
//! - `compare` finds the first difference between two stored states.
//! - `pairing` finds which items of two lists are the same, if they may have traded places. It works on
//!   their `columns`. `sorted_lists` tells which lists come from hash tables.
//! - `path` handles paths such as `units[3].mana`.
//! - `text` and `json` print a stored state.
//! - `saved_timers` decodes the timers that a state holds as saved events, so that they can be printed and
//!   compared too.

mod columns;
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
mod pairing;
mod path;
mod probe;
mod read_back;
mod reading;
mod removed;
pub mod save_file;
mod saved_timers;
mod sorted_lists;
mod text;
mod token;

pub use compare::{RecordedState, first_difference, first_shared_difference};
pub use decoder::decode;
pub use encoder::{encode, encode_noting, encode_to_compare, encode_with_sorted_lists};
pub use losses::{Rules, load};
pub use node::{Document, Node};
pub use notes::Novelty;
pub use path::{follow, without_elements};
pub use probe::Prober;
pub use read_back::{DecodedCopy, check_read_back};
pub use saved_timers::open_saved_timers;
pub use text::Indented;
