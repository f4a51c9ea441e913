use event_core::prelude::*;

mod a {
    #[derive(event_core::Event)]
    pub struct Hit;
}

#[derive(Event)]
struct Hit<T>(T);

events!(struct Modules<a::Hit, Hit<u8>>);
events!(struct Generics<Hit<u8>, Hit<u16>>);
events! { struct Named { hits: Hit<u8>, hits: Hit<u16> } }

fn main() {}

//~ `a::Hit` and `Hit<u8>` would both be the field `hit`; name the fields yourself: `events! {
//~ `Hit<u8>` and `Hit<u16>` would both be the field `hit`; name the fields yourself: `events! {
//~ `hits` already holds `Hit<u8>`; rename this field
