use event_core::prelude::*;

#[derive(Event)]
struct Unique;

events!(<Unique>);

fn main() {
    Events::new().restore(&Events::new());
}

//~ Unique: Clone
