use event_core::prelude::*;

struct Damage;

events!(struct GameEvents<Damage>);

fn main() {
    GameEvents::new().swap_buffers();
}

//~ add `#[derive(Event)]` to `Damage`
