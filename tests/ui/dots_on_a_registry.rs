use event_core::prelude::*;

#[derive(Event)]
struct Collision;
events!(struct Physics<Collision>);

events!(struct Game<..Physics>);

fn main() {}

//~ put `#[event(group)]` before
