use event_core::prelude::*;

events!(struct Game<std::time::Duration>);

fn main() {}

//~ list a newtype
