//! Writes the registry's struct.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

use super::parse::Declaration;
use super::span::Location;

pub fn registry(declaration: &Declaration) -> TokenStream {
    let Declaration { krate, attrs, vis, name, entries } = declaration;
    let doc = default_doc(attrs, "A registry of events, with one queue for each type.");
    let may_derive_serde = cfg!(feature = "serde") && !attrs.iter().all(is_doc);
    let attrs = attrs.iter().map(|attr| without_default_derive(&attr.meta));
    let fields = entries.iter().map(|entry| {
        let (attrs, field, ty) = (&entry.attrs, &entry.field, &entry.ty);
        let kind = if entry.is_group { "group" } else { "queue" };
        let serde = may_derive_serde.then(|| named_snapshot(name, kind, attrs));
        if entry.is_group {
            let doc = default_doc(attrs, "The events of this group.");
            return quote!(#doc #[__group] #serde #(#attrs)* #vis #field: #ty);
        }
        let doc = default_doc(attrs, "The queue of this event.");
        let queue = Location::of(ty).put(quote!(<#ty as #krate::Event>::Queue));
        quote!(#doc #serde #(#attrs)* #vis #field: #queue)
    });
    quote! {
        #doc
        #[derive(#krate::__private::Registry)]
        #[event(crate = #krate)]
        #[allow(deprecated, private_interfaces)]
        #(#[#attrs])*
        #vis struct #name { #(#fields,)* }
    }
}

/// Returns the `#[serde(..)]` attribute for a registry's field. It makes serde's derives store the
/// event's name with its queue, or a group's prefix with the group's queues. Returns `None` if the user
/// gave the entry their own `with`, `serialize_with` or `deserialize_with`.
fn named_snapshot(registry: &Ident, kind: &str, entry_attrs: &[Attribute]) -> Option<TokenStream> {
    let [write, read] =
        ["serialize", "deserialize"].map(|verb| format!("{registry}::__{verb}_{kind}"));
    (!entry_attrs.iter().any(|attr| mentions_with(attr.to_token_stream())))
        .then(|| quote!(#[serde(serialize_with = #write, deserialize_with = #read)]))
}

fn mentions_with(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions_with(group.stream()),
        TokenTree::Ident(word) => {
            ["with", "serialize_with", "deserialize_with"].iter().any(|key| word == key)
        }
        _ => false,
    })
}

fn is_doc(attr: &Attribute) -> bool {
    matches!(&attr.meta, Meta::NameValue(meta) if meta.path.is_ident("doc"))
}

fn default_doc(attrs: &[Attribute], text: &str) -> Option<TokenStream> {
    (!attrs.iter().any(is_doc)).then(|| quote!(#[doc = #text]))
}

/// Returns the attribute with `Default` removed from any `derive(..)` in it, including one inside
/// `cfg_attr`. The macro implements `Default` for every registry, so a derived impl would conflict.
fn without_default_derive(meta: &Meta) -> TokenStream {
    let path = meta.path();
    let arguments = meta
        .require_list()
        .and_then(|list| list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated));
    match arguments {
        Ok(derives) if path.is_ident("derive") => {
            let is_default =
                |m: &Meta| m.path().segments.last().is_some_and(|s| s.ident == "Default");
            let kept = derives.iter().filter(|derive| !is_default(derive));
            quote!(#path(#(#kept),*))
        }
        Ok(arguments) if path.is_ident("cfg_attr") => {
            let arguments = arguments.iter().map(without_default_derive);
            quote!(#path(#(#arguments),*))
        }
        _ => meta.to_token_stream(),
    }
}
