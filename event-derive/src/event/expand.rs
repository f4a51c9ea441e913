//! Generates the impl of `Event`, and the impls that migrate an event from its previous version.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{DeriveInput, Generics, Type, parse_quote};

use crate::attr::{Attrs, QueueKind};

pub fn event(mut input: DeriveInput, attrs: &Attrs) -> TokenStream {
    let krate =
        attrs.krate.as_ref().map_or_else(|| quote!(::event_core), ToTokens::to_token_stream);
    add_bounds(&mut input.generics, attrs, &krate);
    let from = attrs.from.as_ref().map(|from| &from.value);
    let migration = from.map(|from| migration(&mut input, from, &krate));
    let ident = &input.ident;
    let (impl_generics, type_generics, where_clause) = input.generics.split_for_impl();

    let name = attrs.name.as_ref().map_or_else(|| ident.unraw().to_string(), |name| name.value());
    let version = attrs.version.unwrap_or(1);
    let input_mark = attrs.input.then(|| {
        quote!(
            const __INPUT: ::core::primitive::bool = true;
        )
    });
    let name_mark = attrs.name.is_some().then(|| {
        quote!(
            const __IS_NAMED: ::core::primitive::bool = true;
        )
    });
    let queue = queue_type(attrs, &krate);
    let persistence = if attrs.transient { quote!(Transient) } else { quote!(Stored) };
    let samples = attrs.samples.iter().map(|samples| {
        quote_spanned! {samples.span()=>
            fn __samples() -> impl ::core::iter::IntoIterator<Item = Self> { #samples() }
        }
    });

    let lineage = if from.is_some() { quote!(Migrated) } else { quote!(Original) };
    let chain_checks = from.map(|from| chain_checks(from, &name, version, &krate));

    // The compile-time checks of the queue's size and of the previous version are inside the constant
    // `VERSION`. rustc evaluates an associated constant only when it compiles a use of it, which
    // `cargo check` does not do for function bodies. So `evaluate_now` is a free constant that reads
    // `VERSION`, and forces the checks. A generic type cannot have one.
    let has_checks = from.is_some() || !attrs.queues.is_empty();
    let evaluate_now = (has_checks && input.generics.params.is_empty())
        .then(|| quote!(const _: ::core::primitive::u32 = <#ident as #krate::Event>::VERSION;));
    let size_check = size_check(attrs);
    // Leave `VERSION` out if the trait's default is right, since each generated item costs build time.
    let version = (has_checks || version > 1).then(
        || quote!(const VERSION: ::core::primitive::u32 = { #size_check #chain_checks #version };),
    );

    let is_deprecated = input.attrs.iter().any(|attr| attr.path().is_ident("deprecated"));
    let allow = (is_deprecated || from.is_some()).then(|| quote!(#[allow(deprecated)]));

    let evaluate_now = evaluate_now.map(|item| quote!(#allow #item));

    quote! {
        #allow
        #[automatically_derived]
        impl #impl_generics #krate::Event for #ident #type_generics #where_clause {
            type Queue = #queue;
            const NAME: &'static ::core::primitive::str = #name;
            #version
            #input_mark
            #name_mark
            type __Persistence = #krate::__private::#persistence;
            type __Lineage = #krate::__private::#lineage;
            #(#samples)*
        }
        #migration
        #evaluate_now
    }
}

fn add_bounds(generics: &mut Generics, attrs: &Attrs, krate: &TokenStream) {
    if !generics.params.is_empty() {
        let predicates = &mut generics.make_where_clause().predicates;
        predicates.push(parse_quote!(Self: ::core::marker::Sized + 'static));
        if attrs.queues.iter().any(|queue| matches!(queue.value, QueueKind::Coalescing)) {
            predicates.push(parse_quote!(Self: #krate::Coalesce));
        }
    }
}

fn queue_type(attrs: &Attrs, krate: &TokenStream) -> TokenStream {
    let Some(queue) = attrs.queues.first() else {
        return quote!(#krate::__growable!(EventQueue<Self>));
    };
    match &queue.value {
        QueueKind::Ring(capacity) => {
            let overflow = attrs.overflow.iter().map(|overflow| &overflow.value);
            quote!(#krate::RingQueue<Self, { #capacity } #(, #krate::#overflow)*>)
        }
        QueueKind::History(length) => quote!(#krate::__growable!(HistoryQueue<Self, { #length }>)),
        QueueKind::Coalescing => quote!(#krate::__growable!(CoalescingQueue<Self>)),
    }
}

fn size_check(attrs: &Attrs) -> Option<TokenStream> {
    let queue = attrs.queues.first()?;
    let (QueueKind::Ring(size) | QueueKind::History(size)) = &queue.value else { return None };
    let message = format!("`{}` must be at least 1", queue.key);
    Some(assertion(size, &quote!(::core::primitive::usize::count_ones(#size) > 0), &message))
}

/// Generates compile-time assertions that the old type `from` has the same event name, and a version
/// that is exactly one lower.
fn chain_checks(from: &Type, name: &str, version: u32, krate: &TokenStream) -> TokenStream {
    let previous = version.saturating_sub(1);
    let same_name = assertion(
        from,
        &quote!(#krate::__private::same_name(<#from as #krate::Event>::NAME, #name)),
        &format!("the old version has another name; give it `#[event(name = {name:?})]`"),
    );
    let no_gap = assertion(
        from,
        &quote!(<#from as #krate::Event>::VERSION == #previous),
        &format!("versions rise one at a time: version {version} migrates from version {previous}"),
    );
    quote!(#same_name #no_gap)
}

fn assertion(at: &impl Spanned, condition: &TokenStream, message: &str) -> TokenStream {
    quote_spanned!(at.span()=> ::core::assert!(#condition, "{}", #message);)
}

/// Generates the impls that link an event to `from`, the type of its previous version. That type
/// appears only in `where` bounds and function bodies, and never as an associated type, so a public
/// event can migrate from a private one.
fn migration(input: &mut DeriveInput, from: &Type, krate: &TokenStream) -> TokenStream {
    let DeriveInput { ident, generics, .. } = input;
    generics.params.push(parse_quote!(__V));
    let impl_generics = generics.split_for_impl().0.into_token_stream();
    generics.params.pop();
    let (_, type_generics, where_clause) = generics.split_for_impl();
    let bounds = Vec::from_iter(where_clause.iter().flat_map(|clause| &clause.predicates));
    let head = |migrates: TokenStream, previous: TokenStream, bound: Option<TokenStream>| {
        quote! {
            #[allow(deprecated)]
            #[automatically_derived]
            impl #impl_generics #krate::__private::#migrates<__V> for #ident #type_generics
            where __V: #krate::__private::#previous<Self, #from>, #(#bounds,)* #bound
        }
    };
    let converts = quote_spanned!(from.span()=> Self: ::core::convert::From<#from>);
    let names = head(quote!(MigratesFrom), quote!(WithPrevious), Some(converts));
    let reads = head(quote!(MigratesOnRead), quote!(ReadPrevious), None);
    quote! {
        #names {
            fn with_previous(finder: &mut __V) {
                <__V as #krate::__private::WithPrevious<Self, #from>>::found(finder);
            }
        }
        #krate::__if_serde! {
            #reads {
                fn read_previous<'__de, __D: #krate::__private::Deserializer<'__de>>(
                    version: ::core::primitive::u32,
                    input: __D,
                ) -> ::core::result::Result<Self, __D::Error> {
                    __V::read_and_convert(version, input)
                }
            }
        }
    }
}
