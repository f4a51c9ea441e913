//! The shapes of a registry's events, arranged so that their values can be generated, read and changed as
//! bytes.
//!
//! - A *site* is one position in an event's type, such as the field `Hit.at.x`. Sites are identified by
//!   their index in `Shapes::sites`.
//! - A *part* is the value that one event has at one site.
//! - A *kind* is a type of event, or one variant of an enum in that type. Kinds let the search treat a game
//!   with one large enum of inputs like a game with many types of input.
//!
//! `layout` builds the sites and the kinds, `parts` finds the parts in an event's bytes, and `number`
//! writes numbers.

mod layout;
mod number;
mod parts;

pub use layout::{Shapes, Site};
pub use number::{Number, put};
pub use parts::{Part, PartToken};
