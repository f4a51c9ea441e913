use event_core::prelude::*;

#[derive(Event)]
struct Collision;
events!(#[event(group)] struct Physics<Collision>);

events!(#[event(group)] struct World<..Physics>);

fn main() {}

//~ a group cannot include a group; include both in the game's registry
