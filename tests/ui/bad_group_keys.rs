use event_core::prelude::*;

#[derive(Event)]
struct Collision;
events!(#[event(group)] struct Physics<Collision>);

events!(struct Game<#[event(name = "Physics")] ..Physics>);
events!(struct Flat<#[event(prefix = "a.")] Collision>);

fn main() {}

//~ unexpected key `name`; a group's entry takes `prefix`, `transient`, `input`; other keys go on
//~ unexpected key `prefix`; an entry takes `name`, `transient`, `input`; other keys go on the
