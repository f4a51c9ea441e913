//! Arranges a registry's entries as the tree that `event-core` walks. It is balanced, so that trait
//! solving is as deep as the logarithm of the number of entries.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// Must match the tuple that implements `Node` in `event-core`.
const ARITY: usize = 8;

/// Nested tuples of `nodes`, which may be types or expressions.
pub fn of(nodes: impl Iterator<Item = TokenStream>) -> TokenStream {
    let branch = |children: &[TokenStream]| {
        let padding = (children.len()..ARITY).map(|_| quote!(()));
        quote!((#(#children,)* #(#padding,)*))
    };
    let mut nodes: Vec<_> = nodes.collect();
    while nodes.len() > 1 {
        nodes = nodes.chunks(ARITY).map(branch).collect();
    }
    nodes.pop().unwrap_or_else(|| quote!(()))
}

/// The type that leads to node `index` of `count`.
pub fn path(mut index: usize, mut count: usize) -> TokenStream {
    let mut path = quote!(__Here);
    while count > 1 {
        let child = format_ident!("__Child{}", index % ARITY);
        path = quote!(#child<#path>);
        (index, count) = (index / ARITY, count.div_ceil(ARITY));
    }
    path
}
