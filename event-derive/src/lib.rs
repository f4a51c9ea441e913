//! The macros of `event-core`. Depend on that crate, which re-exports and documents them.
//!
//! Each macro parses into a small model, collects what is wrong with it, and expands whatever is
//! left, so that one mistake gives one error.

mod attr;
mod errors;
mod event;
mod manual;
mod registry;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Implements `Event` for a struct or an enum. `event_core::Event` lists the attributes.
#[proc_macro_derive(Event, attributes(event))]
pub fn derive_event(input: TokenStream) -> TokenStream {
    event::derive(parse_macro_input!(input as DeriveInput)).into()
}

/// The first half of `events!`: turns any of its forms into a struct that derives `Registry`.
#[doc(hidden)]
#[proc_macro]
pub fn declare_registry(input: TokenStream) -> TokenStream {
    registry::declare(input.into()).into()
}

/// The second half of `events!`. It is a derive because rustc resolves `cfg` and `cfg_attr` before
/// it calls one, so it sees only the entries that exist. It declares `serde` so that the first half
/// can write that attribute without knowing what else is derived.
#[doc(hidden)]
#[proc_macro_derive(Registry, attributes(event, serde, __group))]
pub fn derive_registry(input: TokenStream) -> TokenStream {
    registry::implement(&parse_macro_input!(input as DeriveInput)).into()
}

/// The text of a page of `event-core`'s manual, for rustdoc.
#[doc(hidden)]
#[proc_macro]
pub fn manual_page(name: TokenStream) -> TokenStream {
    manual::page(&name.to_string()).into()
}
