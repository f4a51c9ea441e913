//! Writes the routing between a registry and its entries. All behaviour lives in `event-core`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Data, DeriveInput};

use super::entry::Entry;
use super::tree;
use crate::attr::{Attrs, Place};
use crate::errors::Errors;

pub fn implement(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let attrs = Attrs::parse(&input.attrs, Place::Registry, &mut errors);
    let Data::Struct(data) = &input.data else { return errors.to_token_stream() };
    let entries: Vec<_> = data.fields.iter().filter_map(|f| Entry::of(f, &mut errors)).collect();

    let nested = entries.iter().find(|entry| entry.is_group && attrs.is_group);
    if let Some(nested) = nested {
        errors.at(nested.ty, "a group cannot include a group; include both in the game's registry");
    }
    let is_group = attrs.is_group && nested.is_none();

    let (name, krate) = (&input.ident, &attrs.krate);
    let nodes = tree::of(entries.iter().map(Entry::node));
    let fields = tree::of(entries.iter().map(|Entry { field, .. }| quote!(&mut events.#field)));
    let (empty, listings) = (entries.iter().map(Entry::empty), entries.iter().map(Entry::listing));
    let checks = entries.iter().map(Entry::check);
    let group = is_group.then(|| quote!(#krate::__group!(#name, __Slots, __Tree);));
    let routes = entries.iter().enumerate().map(|(index, entry)| {
        let path = tree::path(index, entries.len());
        let route = quote!(<__IsValid as __Reveal>::Type<__Listed<#path>>);
        match (entry.is_group, is_group) {
            (true, _) => inclusion(entry, name, &route),
            (false, true) => route_through_group(entry, name, &route),
            (false, false) => direct_route(entry, name, &route),
        }
    });

    quote! {
        #errors
        #[allow(deprecated, clippy::inline_always)]
        const _: () = {
            use #krate::__private::names::*;

            type __IsValid = __Checked<{ let _: ::core::marker::PhantomData<(#(#checks,)*)>; true }>;
            type __Tree = <__IsValid as __Reveal>::Type<#nodes>;
            type __Registry = <__IsValid as __Reveal>::Type<#name>;
            #krate::__registry!(
                #name, __Slots, __Tree, __Registry, __Registry { #(#empty,)* }, &[#(#listings,)*], |events| #fields
            );
            #group
            #(#routes)*
        };
    }
}

/// The event is the implementing type because rustc indexes impls by it: with the registry there,
/// each lookup would scan every entry.
fn direct_route(entry: &Entry, registry: &Ident, route: &TokenStream) -> TokenStream {
    let (ty, persistence) = (entry.ty, entry.persistence());
    let persistence = entry.location.put(quote!(type __EntryPersistence = #persistence;));
    let accessors = accessors(entry, &quote!(__Registry), [quote!(events), quote!(events)]);
    quote! {
        impl __EventOf<#registry> for #ty {
            type __Route = #route;
            #persistence
            #accessors
        }
    }
}

/// One impl serves every registry that includes the group, and the group itself.
fn route_through_group(entry: &Entry, group: &Ident, route: &TokenStream) -> TokenStream {
    let (ty, persistence) = (entry.ty, entry.persistence());
    let persistence =
        entry.location.put(quote!(type __EntryPersistence = __M::Persistence<#persistence>;));
    let holders = [quote!(__group), quote!(__group_mut)]
        .map(|get| quote!(<__R as __Includes<__Registry>>::#get(events)));
    let accessors = accessors(entry, &quote!(__R), holders);
    quote! {
        impl<__R, __M> __EventOf<__R> for #ty
        where
            __R: __Includes<#group, __Mount = __M>,
            __M: __Mount<__R, Group = #group>,
        {
            type __Route = __Through<__M, #route>;
            #persistence
            #accessors
        }
    }
}

/// `holder` and `holder_mut` lead from `events`, a `registry`, to the struct that has the field.
fn accessors(
    entry: &Entry,
    registry: &TokenStream,
    [holder, holder_mut]: [TokenStream; 2],
) -> TokenStream {
    let (field, queue) = (entry.field, &entry.queue);
    let [shared, unique] = [quote!(&#queue), quote!(&mut #queue)].map(|ty| entry.location.put(ty));
    let get =
        entry.location.put(quote!(fn __queue(events: &#registry) -> #shared { &#holder.#field }));
    let get_mut = entry
        .location
        .put(quote!(fn __queue_mut(events: &mut #registry) -> #unique { &mut #holder_mut.#field }));
    quote!(#[inline(always)] #get #[inline(always)] #get_mut)
}

fn inclusion(entry: &Entry, registry: &Ident, route: &TokenStream) -> TokenStream {
    let (field, group, is_transient) = (entry.field, entry.ty, entry.attrs.transient);
    let mount =
        entry.location.put(quote!(type __Mount = __Mounted<#group, #route, #is_transient>;));
    quote! {
        impl __Includes<#group> for #registry {
            #mount
            #[inline(always)]
            fn __group(&self) -> &#group { &self.#field }
            #[inline(always)]
            fn __group_mut(&mut self) -> &mut #group { &mut self.#field }
        }
    }
}
