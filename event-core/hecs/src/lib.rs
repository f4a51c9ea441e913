#![doc = include_str!("../README.md")]

mod batch;
mod copy;
mod debug;
mod form;
mod list;
mod load;
mod macros;
mod named;
mod outline;
mod save;

/// The items that the expansion of [`world!`] uses. They are not part of the public API.
#[doc(hidden)]
pub mod __private {
    pub use {hecs, serde};

    pub use crate::copy::clone_from;
    pub use crate::debug::debug;
    pub use crate::form::{ARCHETYPES, FREE};
    pub use crate::list::{Component, ComponentList, Lists, TypeVisitor, occurs_once};
    pub use crate::load::deserialize;
    pub use crate::named::NamedWorld;
    pub use crate::save::serialize;
}
