use event_core::prelude::*;

#[derive(Event)]
union Bits {
    int: u32,
}

#[derive(Event)]
struct Chat<'a>(&'a str);

fn main() {}

//~ an event is a struct or an enum, not a union
//~ an event outlives its sender, so it takes type and const parameters but no lifetime; own the
