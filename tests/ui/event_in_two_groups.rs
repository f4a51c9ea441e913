use event_core::prelude::*;

#[derive(Event)]
struct Collision;
events!(#[event(group)] struct Physics<Collision>);

events!(#[event(group)] struct Sounds<Collision>);

fn main() {}

//~ E0119
