use event_core::prelude::*;

#[derive(Event)]
struct Opaque;

events!(<Opaque>);

fn main() {
    let _ = event_core::Schema::of::<Events>();
}

//~ Serialize
