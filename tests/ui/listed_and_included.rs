use event_core::prelude::*;

#[derive(Event)]
struct Collision;
events!(#[event(group)] struct Physics<Collision>);

events!(struct Game<..Physics, Collision>);

fn main() {}

//~ E0119
