//! The macros of `event-core`. Depend on that crate, which re-exports and documents them.
//!
//! Each macro parses its input into a small model, collects the errors in it, and still expands the
//! valid parts. That way one mistake gives one error, and no further errors about missing items.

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

/// The first step of `events!`: turns any form of its input into a struct with `#[derive(Registry)]`.
#[doc(hidden)]
#[proc_macro]
pub fn declare_registry(input: TokenStream) -> TokenStream {
    registry::declare(input.into()).into()
}

/// The second step of `events!`: implements the registry for the struct that `declare_registry` wrote. This
/// step is a derive because rustc resolves `cfg` and `cfg_attr` before it calls a derive, so entries that
/// are configured out are already gone. It declares `serde` as a helper attribute, so that the first step
/// can write `#[serde(..)]` on fields even if the user does not derive serde's traits.
#[doc(hidden)]
#[proc_macro_derive(Registry, attributes(event, serde, __group))]
pub fn derive_registry(input: TokenStream) -> TokenStream {
    registry::implement(&parse_macro_input!(input as DeriveInput)).into()
}

/// Expands to the text of the named page of `event-core`'s manual, with its links rewritten for
/// rustdoc.
#[doc(hidden)]
#[proc_macro]
pub fn manual_page(name: TokenStream) -> TokenStream {
    manual::page(&name.to_string()).into()
}
