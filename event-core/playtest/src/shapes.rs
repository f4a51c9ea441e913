//! The shapes of a registry's events, laid out for making, reading and changing values as bytes.

mod layout;
mod likeness;
mod number;
mod parts;

pub use layout::{Form, Shapes, Site};
pub use likeness::{CLOSE, likeness};
pub use number::{Number, NumberType, put};
pub use parts::{Part, Token};
