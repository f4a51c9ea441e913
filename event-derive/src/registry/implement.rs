//! Generates the impls that lead from a registry to each entry's queue or group. All behaviour lives in
//! `event-core`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Data, DeriveInput};

use super::field::Field;
use super::tree;
use crate::attr::{AttributeTarget, Attrs};
use crate::errors::Errors;

pub fn implement(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let attrs = Attrs::parse(&input.attrs, AttributeTarget::Registry, &mut errors);
    let Data::Struct(data) = &input.data else { return errors.to_token_stream() };
    let entries: Vec<_> = data.fields.iter().filter_map(|f| Field::of(f, &mut errors)).collect();

    let nested = entries.iter().find(|entry| entry.is_group && attrs.is_group);
    if let Some(nested) = nested {
        errors.at(nested.ty, "a group cannot include a group; include both in the game's registry");
    }
    let is_group = attrs.is_group && nested.is_none();

    let (name, krate) = (&input.ident, &attrs.krate);
    let trees = tree::of(entries.iter().map(Field::tree));
    let fields = tree::of(entries.iter().map(|Field { ident, .. }| quote!(&mut events.#ident)));
    let (empty, checks) = (entries.iter().map(Field::empty), entries.iter().map(Field::check));
    let group = is_group.then(|| quote!(#krate::__group!(#name, __ViaGroup);));
    let routes = entries.iter().enumerate().map(|(index, entry)| {
        let path = tree::path(index, entries.len());
        let path = quote!(__IfValid<__Check, #path>);
        match (entry.is_group, is_group) {
            (true, _) => inclusion(entry, name, &path),
            (false, true) => route_through_group(entry, name, &path),
            (false, false) => direct_route(entry, name, &path),
        }
    });

    quote! {
        #errors
        #[allow(deprecated, clippy::inline_always)]
        const _: () = {
            use #krate::__private::names::*;

            type __Check = __Checked<{ let _: ::core::marker::PhantomData<(#(#checks,)*)>; true }>;
            type __Entries = __IfValid<__Check, #trees>;
            type __Registry = __IfValid<__Check, #name>;
            #krate::__registry!(#name, __Registry, __Registry { #(#empty,)* });
            #krate::__routing!(#name, __Slots, __Entries, __Registry, |events| #fields);
            #group
            #(#routes)*
        };
    }
}

/// Generates `impl EventOf<Registry> for Event`, for an event in a registry that is not a group. The
/// event is the implementing type because rustc indexes impls by that type. If the registry were the
/// implementing type, each lookup would scan the impls of all its entries.
fn direct_route(entry: &Field, registry: &Ident, path: &TokenStream) -> TokenStream {
    let (ty, holders) = (entry.ty, [quote!(events), quote!(events)]);
    let items = route_items(entry, &entry.persistence(), &quote!(__Registry), holders);
    quote! {
        impl __EventOf<#registry> for #ty {
            type __Path = #path;
            #items
        }
    }
}

/// Generates the impl of `EventOf`, which leads from a registry to an event's queue, for an event in a
/// group (a plugin's registry). One generic impl serves every registry that includes the group, and the
/// group itself.
///
/// `__As` is the `Stored` or `Transient` marker that the registry gives the group. It is a type parameter
/// so that no associated type has to name the group, which would not compile if the group is more private
/// than the event.
fn route_through_group(entry: &Field, group: &Ident, path: &TokenStream) -> TokenStream {
    let (ty, own) = (entry.ty, entry.persistence());
    let includes = quote!(<__R as __Includes<__Registry>>);
    let holders = [quote!(#includes::__group(events)), quote!(#includes::__group_mut(events))];
    let items = route_items(entry, &quote!((__As, #own)), &quote!(__R), holders);
    quote! {
        impl<__R: __Includes<#group, __GroupListedAs = __As>, __As> __EventOf<__R> for #ty {
            type __Path = __ViaGroup<#path>;
            const __GROUP: __Listing = #includes::__GROUP_LISTING;
            #items
        }
    }
}

/// Generates the items that every impl of `EventOf` has. In the generated accessors, the parameter
/// `events` has the type `registry`. `holder` and `holder_mut` are expressions that lead from `events`
/// to the struct that has the entry's field: the registry itself, or a group inside it.
fn route_items(
    entry: &Field,
    persistence: &TokenStream,
    registry: &TokenStream,
    [holder, holder_mut]: [TokenStream; 2],
) -> TokenStream {
    let (Field { ident, queue, location, .. }, listing) = (entry, entry.listing());
    let [shared, unique] = [quote!(&#queue), quote!(&mut #queue)].map(|ty| location.put(ty));
    let [persistence, get, get_mut] = [
        quote!(type __ListedAs = #persistence;),
        quote!(fn __queue(events: &#registry) -> #shared { &#holder.#ident }),
        quote!(fn __queue_mut(events: &mut #registry) -> #unique { &mut #holder_mut.#ident }),
    ]
    .map(|item| location.put(item));
    quote! {
        #persistence
        const __WRITTEN: __Written<Self> = __Written { #listing, debug: __DebugOf::<Self>::FMT };
        #[inline(always)] #get
        #[inline(always)] #get_mut
    }
}

/// Generates `impl Includes<Group> for Registry`, for an entry that is a group.
fn inclusion(entry: &Field, registry: &Ident, path: &TokenStream) -> TokenStream {
    let (field, group, listing) = (entry.ident, entry.ty, entry.listing());
    let persistence = if entry.attrs.transient { quote!(__Transient) } else { quote!(__Stored) };
    quote! {
        impl __Includes<#group> for #registry {
            type __GroupPath = #path where for<'s> #group: __Tree;
            type __GroupListedAs = #persistence;
            const __GROUP_LISTING: __Listing = __Listing { #listing };
            #[inline(always)]
            fn __group(&self) -> &#group { &self.#field }
            #[inline(always)]
            fn __group_mut(&mut self) -> &mut #group { &mut self.#field }
        }
    }
}
