use event_core::prelude::*;

#[derive(Event)]
struct Collision;
events!(#[event(group)] struct Physics<Collision>);

events! { struct Game { first: ..Physics, second: ..Physics } }

fn main() {}

//~ `Physics` is included twice; remove this entry
