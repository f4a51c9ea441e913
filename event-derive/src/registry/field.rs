//! One entry of `events!` as the hidden derive sees it: a field of the registry's struct. Its methods
//! generate the entry's parts of the expansion.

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
    /// Recovers an entry of `events!` from the struct field that `declare` wrote for it. The field's
    /// type is either a group, or `<Type as Event>::Queue` for an event.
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

    /// Generates this entry's element of the nested tuple type that lists all the registry's entries:
    /// `__Leaf<E>` for an event `E`, or a group's own type.
    pub fn tree(&self) -> TokenStream {
        let ty = self.ty;
        if self.is_group { quote!(#ty) } else { quote!(__Leaf<#ty>) }
    }

    /// Generates a type expression that serves as a compile-time check of this entry. It compiles only if
    /// an event's type implements `Event`, or a group's type implements `Group`.
    pub fn check(&self) -> TokenStream {
        let (ty, queue) = (self.ty, &self.queue);
        self.location.put(if self.is_group {
            quote!(<#ty as __Group>::__Itself)
        } else {
            quote!(<#queue as __Queue>::Event)
        })
    }

    /// Generates this field's initializer for an empty registry.
    pub fn empty(&self) -> TokenStream {
        let field = self.ident;
        if self.is_group {
            quote!(#field: __Group::__EMPTY)
        } else {
            quote!(#field: __Empty::<_, __T>::VALUE)
        }
    }

    /// Generates `field: .., name: .., input: ..`, the part of a struct literal that describes this entry
    /// of `events!`. The struct is `event-core`'s `Listing` for a group, and its `Written` for an event.
    pub fn listing(&self) -> TokenStream {
        let (field, input) = (self.ident.unraw().to_string(), self.attrs.input);
        let name = self.attrs.name.as_ref().map(LitStr::value).unwrap_or_default();
        quote!(field: #field, name: #name, input: #input)
    }

    /// Generates the marker type that says whether the event is `Stored`, or `Transient` (never saved,
    /// recorded or sent to a peer). `transient` or `input` on the entry in `events!` overrides what the
    /// event's type declares.
    pub fn persistence(&self) -> TokenStream {
        let ty = self.ty;
        match (self.attrs.transient, self.attrs.input) {
            (true, _) => quote!(__Transient),
            (_, true) => quote!(__Stored),
            _ => self.location.put(quote!(<#ty as __Event>::__Persistence)),
        }
    }
}
