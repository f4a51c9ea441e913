//! Writes the registry's struct.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

use super::parse::Declaration;
use super::span::Location;

pub fn registry(declaration: &Declaration) -> TokenStream {
    let Declaration { krate, attrs, vis, name, entries } = declaration;
    let doc = default_doc(attrs, "A registry of events, with one queue for each type.");
    let attrs = attrs.iter().map(|attr| without_default_derive(&attr.meta));
    let fields = entries.iter().map(|entry| {
        let (attrs, field, ty) = (&entry.attrs, &entry.field, &entry.ty);
        if entry.is_group {
            let doc = default_doc(attrs, "The events of this group.");
            return quote!(#doc #[__group] #(#attrs)* #vis #field: #ty);
        }
        let doc = default_doc(attrs, "The queue of this event.");
        let queue = Location::of(ty).put(quote!(<#ty as #krate::Event>::Queue));
        quote!(#doc #(#attrs)* #vis #field: #queue)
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

fn default_doc(attrs: &[Attribute], text: &str) -> Option<TokenStream> {
    let is_doc =
        |attr: &Attribute| matches!(&attr.meta, Meta::NameValue(m) if m.path.is_ident("doc"));
    (!attrs.iter().any(is_doc)).then(|| quote!(#[doc = #text]))
}

/// Every registry implements `Default`, so a derive of it would conflict.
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
