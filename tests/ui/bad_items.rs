use event_core::prelude::*;

#[derive(Event)]
union Bits {
    int: u32,
}

#[derive(Event)]
struct Chat<'a>(&'a str);

fn main() {}
