use event_core::prelude::*;

#[derive(Event)]
struct Quit;

events!(struct Game<..Quit>);

fn main() {}

//~ remove the `..`
