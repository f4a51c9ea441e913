//! Arranges a registry's entries as the tree that `event-core` walks. It is balanced, so that trait
//! solving is as deep as the logarithm of the number of entries.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// Must match the tuple that implements `Tree` in `event-core`.
const ARITY: usize = 8;

/// Nested tuples of `trees`, which may be types or expressions.
pub fn of(trees: impl Iterator<Item = TokenStream>) -> TokenStream {
    let branch = |children: &[TokenStream]| {
        let padding = (children.len()..ARITY).map(|_| quote!(()));
        quote!((#(#children,)* #(#padding,)*))
    };
    let mut trees: Vec<_> = trees.collect();
    while trees.len() > 1 {
        trees = trees.chunks(ARITY).map(branch).collect();
    }
    trees.pop().unwrap_or_else(|| quote!(()))
}

/// The type that leads from a registry to entry `index` of `count`.
pub fn path(mut index: usize, mut count: usize) -> TokenStream {
    let mut path = quote!(__Here);
    while count > 1 {
        let child = format_ident!("__Child{}", index % ARITY);
        path = quote!(#child<#path>);
        (index, count) = (index / ARITY, count.div_ceil(ARITY));
    }
    quote!(__Root<#path>)
}
