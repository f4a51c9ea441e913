//! Arranges a registry's entries as the tree of nested tuples that `event-core` walks. The tree is
//! balanced, so the recursion depth of trait solving grows only with the logarithm of the number of
//! entries.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// The length of each tuple in the tree of nested tuples that holds a registry's entries. It must equal the
/// length of the tuple that implements `Tree` in `event-core`.
const ARITY: usize = 8;

/// Groups `trees`, which may be types or expressions, into nested tuples of `ARITY` elements, padded
/// with `()`. A single element is returned as it is.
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

/// Generates the type that says which element to take at each level of the nested tuples, to get from a
/// registry to entry `index` of its `count` entries. An example is `__Root<__Child1<__Here>>`.
pub fn path(mut index: usize, mut count: usize) -> TokenStream {
    let mut path = quote!(__Here);
    while count > 1 {
        let child = format_ident!("__Child{}", index % ARITY);
        path = quote!(#child<#path>);
        (index, count) = (index / ARITY, count.div_ceil(ARITY));
    }
    quote!(__Root<#path>)
}
