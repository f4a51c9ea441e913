//! The shapes of a registry's events, laid out for making, reading and changing values as bytes.
//!
//! A *site* is one place in an event, such as `Hit.at.x`. A *part* is the value at one site. A *kind* is a
//! type of event or one variant of it, so a game with one large enum is treated like a game with many types.

mod layout;
mod number;
mod parts;

pub use layout::{Shapes, Site};
pub use number::{Number, put};
pub use parts::{Part, Token};
