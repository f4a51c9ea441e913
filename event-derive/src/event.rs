//! `#[derive(Event)]`. `validate` checks the type and its attributes, and `expand` generates the impls.

mod expand;
mod validate;

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::attr::{AttributeTarget, Attrs};
use crate::errors::Errors;

pub fn derive(input: DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let mut attrs = Attrs::parse(&input.attrs, AttributeTarget::Event, &mut errors);
    // Check combinations of keys only if all keys parsed. A key that failed to parse looks absent, so a
    // key that needs it, as `overflow` needs `capacity`, would get a misleading second error.
    if errors.is_empty() {
        validate::keys(&attrs, &mut errors);
    }
    validate::item(&input, &mut errors);
    if !errors.is_empty() {
        attrs.from = None;
    }
    let implementation = expand::event(input, &attrs);
    quote!(#errors #implementation)
}
