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
