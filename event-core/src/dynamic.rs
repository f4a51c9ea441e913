//! Decodes events by their schema alone. The schema is as untrusted as the bytes.
//!
//! An event is checked once, within the limits, and then stays bytes. Printing, serializing and
//! comparing each read those again, so no tree is built.

mod compare;
pub mod cursor;
mod order;
mod reader;
pub mod serialize;
pub mod text;

pub use compare::first_difference;
pub use reader::{Value, Values};
