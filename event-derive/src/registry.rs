//! `events!`, which expands in two steps. An *entry* is one element of its list: an event type or a
//! group.
//!
//! In the first step, `parse` reads the input, `field_name` names the fields, `validate` removes
//! duplicate entries, and `declare` writes a struct with a hidden derive. The second step is that
//! derive: `field` reads the entries back from the struct, `tree` arranges them, and `implement` writes
//! the impls. Both steps use `span` to make errors point at an entry's type.

mod declare;
mod field;
mod field_name;
mod implement;
mod parse;
mod span;
mod tree;
mod validate;

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser};

use crate::errors::Errors;
pub use implement::implement;

pub fn declare(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let parsed = (|input: ParseStream| parse::declaration(input, &mut errors)).parse2(input);
    let declared = errors.check(parsed).map(|mut declaration| {
        validate::remove_clashes(&mut declaration.entries, &mut errors);
        declare::registry(&declaration)
    });
    quote!(#errors #declared)
}
