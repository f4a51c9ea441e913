//! Finds the mistakes in the input of `#[derive(Event)]`.

use quote::ToTokens;
use syn::{Attribute, Data, DeriveInput};

use crate::attr::{Attrs, QueueKind, is_event};
use crate::errors::Errors;

/// Reports a lifetime parameter, a union, and any `#[event(..)]` on a field or a variant.
pub fn item(input: &DeriveInput, errors: &mut Errors) {
    if let Some(lifetime) = input.generics.lifetimes().next() {
        errors.at(
            lifetime,
            "an event outlives its sender, so it takes type and const parameters but no lifetime; \
             own the data, share it through `Arc`, or keep borrowed events in a bare \
             `EventQueue`",
        );
    }
    let inner: Vec<&Attribute> = match &input.data {
        Data::Struct(data) => data.fields.iter().flat_map(|field| &field.attrs).collect(),
        Data::Enum(data) => (data.variants.iter())
            .flat_map(|v| v.attrs.iter().chain(v.fields.iter().flat_map(|field| &field.attrs)))
            .collect(),
        Data::Union(data) => {
            errors.at(
                data.union_token.to_token_stream(),
                "an event is a struct or an enum, not a union",
            );
            Vec::new()
        }
    };
    for attr in inner.into_iter().filter(|attr| is_event(attr)) {
        errors.at(attr, format!("move `#[event(..)]` up to `{}` itself", input.ident));
    }
}

/// Reports keys of `#[event(..)]` that conflict, or that need another key which is missing.
pub fn keys(attrs: &Attrs, errors: &mut Errors) {
    if let [first, second, ..] = attrs.queues.as_slice() {
        let (first, second) = (&first.key, &second.key);
        errors.at(second, format!("an event has one kind of queue; keep `{first}` or `{second}`"));
    }
    let is_ring = attrs.queues.iter().any(|queue| matches!(queue.value, QueueKind::Ring(_)));
    if let (Some(overflow), false) = (&attrs.overflow, is_ring) {
        errors.at(&overflow.key, "only a ring can overflow; add `capacity = 16`, or remove this");
    }
    if let (Some(from), None | Some(1)) = (&attrs.from, attrs.version) {
        errors.at(
            &from.key,
            "version 1 has no version before it; add `version = 2`, or one more than the old type's",
        );
    }
}
