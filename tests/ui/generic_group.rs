use event_core::prelude::*;

#[derive(Event)]
pub struct Hit<Id>(Id);

events!(#[event(group)] pub struct Braces<Id> { hits: Hit<Id> });
events!(#[event(group)] pub struct Angles<Id: Copy><Hit<Id>>);

fn main() {}

//~ groups and registries take no parameters; list concrete types, such as `Hit<u32>`
