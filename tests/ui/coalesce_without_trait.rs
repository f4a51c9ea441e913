use event_core::prelude::*;

#[derive(Event)]
#[event(coalesce)]
struct Sound;

events!(<Sound>);

fn main() {}

//~ add `impl Coalesce for Sound`
