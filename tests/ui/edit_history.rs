use event_core::prelude::*;

#[derive(Event)]
#[event(history = 8)]
struct Message;

events!(<Message>);

fn censor(_: &mut impl Edits<Message>) {}

fn main() {
    let mut events = Events::new();
    censor(&mut events.split_mut().0);
    censor(&mut events.split().0);
}

//~ cannot be drained or edited
//~ use `split_mut` or `settle_mut`
