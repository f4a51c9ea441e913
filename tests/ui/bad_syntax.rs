use event_core::prelude::*;

#[derive(Event)]
struct A;

events!();
events!(A, B);
events!(struct NoList);
events!(struct Unclosed<A);
events!(struct NotAName<(A, A)>);
events!(struct NamedInAngles<a: A>);
events!(struct NoComma<A A>);
events!(struct Two<A>; struct Registries<A>);
events! { struct BareInBraces { A } }
events! { struct PublicField { pub a: A } }

fn main() {}

//~ expected `events!(<A, B>)`, `events!(pub struct Name<A, B>)` or `events! { pub struct Name {
//~ the list of events lacks its closing `>`
//~ expected the name of a type that has `#[derive(Event)]`
//~ named fields go in braces: `struct Name { field: Type }`
//~ expected `,`
//~ one `events!` declares one registry; nothing follows its list
//~ expected `field: Type` or `field: ..Group`; bare types go in `<..>`
//~ fields have the visibility of the registry; remove this
