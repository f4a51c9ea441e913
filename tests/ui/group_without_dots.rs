use event_core::prelude::*;

#[derive(Event)]
struct Collision;
events!(#[event(group)] struct Physics<Collision>);

events!(struct Game<Physics>);

fn main() {}

//~ write `..Physics`
