use event_core::prelude::*;

#[derive(Event)]
struct Damage;

events!(struct Angled<Damage, Damage>);
events! { struct Named { first: Damage, second: Damage } }

fn main() {}

//~ `Damage` is listed twice; remove this entry
