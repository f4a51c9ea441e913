use event_core::prelude::*;

#[derive(Event)]
#[event(history = 8)]
struct Message;

events!(<Message>);

fn main() {
    Events::new().drain::<Message>();
}

//~ cannot be drained
