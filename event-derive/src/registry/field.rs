//! An entry as the hidden derive sees it, which is a field, and its parts of the expansion.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{LitStr, Type};

use super::span::Location;
use crate::attr::{AttributeTarget, Attrs};
use crate::errors::Errors;

pub struct Field<'a> {
    pub ident: &'a Ident,
    pub ty: &'a Type,
    pub location: Location,
    pub queue: TokenStream,
    pub is_group: bool,
    pub attrs: Attrs,
}

impl<'a> Field<'a> {
    /// Reads back a field that `declare` wrote: a group, or else `<Type as Event>::Queue`.
    pub fn of(field: &'a syn::Field, errors: &mut Errors) -> Option<Self> {
        let is_group = field.attrs.iter().any(|attr| attr.path().is_ident("__group"));
        let (ty, place) = match &field.ty {
            group if is_group => (group, AttributeTarget::GroupEntry),
            Type::Path(queue) => (&*queue.qself.as_ref()?.ty, AttributeTarget::Entry),
            _ => return None,
        };
        let attrs = Attrs::parse(&field.attrs, place, errors);
        let location = Location::of(ty);
        let queue = location.put(quote!(<#ty as __Event>::Queue));
        Some(Self { ident: field.ident.as_ref()?, ty, location, queue, is_group, attrs })
    }

    pub fn tree(&self) -> TokenStream {
        let ty = self.ty;
        if self.is_group { quote!(#ty) } else { quote!(__Leaf<#ty>) }
    }

    /// A type that is valid only if the entry is.
    pub fn check(&self) -> TokenStream {
        let (ty, queue) = (self.ty, &self.queue);
        self.location.put(if self.is_group {
            quote!(<#ty as __Group>::__Itself)
        } else {
            quote!(<#queue as __Queue>::Event)
        })
    }

    pub fn empty(&self) -> TokenStream {
        let field = self.ident;
        if self.is_group {
            quote!(#field: __Group::__EMPTY)
        } else {
            quote!(#field: __Empty::<_, __T>::VALUE)
        }
    }

    /// The members that `Listing` and `Written` have in common.
    pub fn listing(&self) -> TokenStream {
        let (field, input) = (self.ident.unraw().to_string(), self.attrs.input);
        let name = self.attrs.name.as_ref().map(LitStr::value).unwrap_or_default();
        quote!(field: #field, name: #name, input: #input)
    }

    pub fn persistence(&self) -> TokenStream {
        let ty = self.ty;
        match (self.attrs.transient, self.attrs.input) {
            (true, _) => quote!(__Transient),
            (_, true) => quote!(__Stored),
            _ => self.location.put(quote!(<#ty as __Event>::__Persistence)),
        }
    }
}
