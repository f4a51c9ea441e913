//! Decodes events by their schema alone, without their Rust types. The schema comes from the same file as
//! the bytes, and neither is trusted.
//!
//! No tree of values is built. `reader` checks each event once against its shape and the limits, and
//! yields a `Value`, which is just the checked bytes and their shape. Every later operation reads those
//! bytes again:
//!
//! - `cursor` reads the bytes one token at a time, as the shape directs. All the other files use it.
//! - `text` displays a value, and `serialize` writes it to any serde format.
//! - `compare` finds the first difference between two lists of events, and `order` checks whether they
//!   differ only in order.

mod compare;
pub mod cursor;
mod order;
mod reader;
pub mod serialize;
pub mod text;

pub use compare::first_difference;
pub use reader::{Value, Values};
