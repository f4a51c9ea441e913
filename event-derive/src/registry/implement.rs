//! Writes the routing between a registry and its events. All behaviour lives in `event-core`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Field, Index, Type};

use crate::attr::{Attrs, Place};
use crate::errors::Errors;

/// Must match the tuple that implements `Tree` in `event-core`.
const TREE_ARITY: usize = 8;

struct Entry<'a> {
    field: &'a Ident,
    ty: &'a Type,
    /// The field's type. Reusing its tokens makes rustc report a missing derive once for all uses.
    queue: &'a Type,
    attrs: Attrs,
}

impl<'a> Entry<'a> {
    /// Reads back a field that `declare` wrote as `<Type as Event>::Queue`.
    fn of(field: &'a Field, errors: &mut Errors) -> Option<Self> {
        let Type::Path(queue) = &field.ty else { return None };
        let attrs = Attrs::parse(&field.attrs, Place::Entry, errors);
        let ty = &queue.qself.as_ref()?.ty;
        Some(Self { field: field.ident.as_ref()?, ty, queue: &field.ty, attrs })
    }
}

pub fn implement(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let krate = Attrs::parse(&input.attrs, Place::Registry, &mut errors).krate.to_token_stream();
    let Data::Struct(data) = &input.data else { return errors.to_token_stream() };
    let entries: Vec<_> = data.fields.iter().filter_map(|f| Entry::of(f, &mut errors)).collect();

    let name = &input.ident;
    let private = quote!(#krate::__private);
    let fields: Vec<_> = entries.iter().map(|entry| entry.field).collect();
    let types: Vec<_> = entries.iter().map(|entry| entry.ty).collect();
    let queues: Vec<_> = entries.iter().map(|entry| entry.queue).collect();
    let indices = (0..entries.len()).map(Index::from);
    let tree = tree(types.iter().map(|ty| quote!(#private::Leaf<#ty>)).collect());
    let routes = entries.iter().enumerate().map(|(i, entry)| route(entry, i, name, &krate));

    quote! {
        #errors
        #[allow(deprecated)]
        const _: () = {
            #[doc(hidden)]
            pub struct __Slots<__F: #private::Family>(
                #(__F::Of<#queues>,)*
                ::core::marker::PhantomData<__F>,
            );
            type __Tree = #tree;
            #krate::__registry!(#name, __Slots, __Tree, #(#indices #fields: #types, #queues,)*);
            #(#routes)*
        };
    }
}

/// The event is the implementing type because rustc indexes impls by it: with the registry there,
/// each lookup would scan every entry.
fn route(entry: &Entry, index: usize, registry: &Ident, krate: &TokenStream) -> TokenStream {
    let Entry { field, ty, queue, attrs } = entry;
    let private = quote!(#krate::__private);
    let event = quote!(<#ty as #krate::Event>);
    let index = Index::from(index);
    let field_name = field.unraw().to_string();
    let name = attrs.name.as_ref().map_or_else(|| quote!(#event::NAME), ToTokens::to_token_stream);
    let input = if attrs.input { quote!(true) } else { quote!(#event::__INPUT) };
    let persistence = match (attrs.transient, attrs.input) {
        (true, _) => quote!(#private::Transient),
        (_, true) => quote!(#private::Stored),
        _ => quote!(#event::__Persistence),
    };
    quote! {
        #[automatically_derived]
        impl #krate::EventOf<#registry> for #ty {
            const __ENTRY: &'static #private::Entry =
                &#private::Entry { name: #name, field: #field_name, input: #input };
            type __EntryPersistence = #persistence;
            #[inline(always)]
            fn __queue(events: &#registry) -> &#queue { &events.#field }
            #[inline(always)]
            fn __queue_mut(events: &mut #registry) -> &mut #queue { &mut events.#field }
            #[inline(always)]
            fn __slot<__F: #private::Family>(slots: &__Slots<__F>) -> &__F::Of<#queue> {
                &slots.#index
            }
            #[inline(always)]
            fn __slot_mut<__F: #private::Family>(slots: &mut __Slots<__F>) -> &mut __F::Of<#queue> {
                &mut slots.#index
            }
        }
    }
}

/// A balanced tree, so that trait solving is as deep as the logarithm of the number of events.
fn tree(mut nodes: Vec<TokenStream>) -> TokenStream {
    while nodes.len() > 1 {
        let branch = |children: &[TokenStream]| {
            let padding = (children.len()..TREE_ARITY).map(|_| quote!(()));
            quote!((#(#children,)* #(#padding,)*))
        };
        nodes = nodes.chunks(TREE_ARITY).map(branch).collect();
    }
    nodes.pop().unwrap_or_else(|| quote!(()))
}
