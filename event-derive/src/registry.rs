//! `events!`.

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
