use event_core::prelude::*;

#[derive(Event)]
#[event(capcity = 4)]
struct Unknown;

#[derive(Event)]
#[event(name = "A")]
#[event(name = "B")]
struct Repeated;

#[derive(Event)]
#[event(name = 4)]
struct IllTyped;

#[derive(Event)]
#[event(transient = true)]
struct FlagWithValue;

#[derive(Event)]
#[event(history)]
struct NoValue;

#[derive(Event)]
#[event]
struct NoKeys;

#[derive(Event)]
struct OnField(#[event(transient)] u8);

events!(struct OnEntry<#[event(capacity = 4)] Unknown>);
events!(#[event(transient)] struct OnRegistry<Unknown>);

#[derive(Event)]
#[event(input, transient)]
struct NeverFed;

fn main() {}

//~ unexpected key `capcity`; `#[event(..)]` takes `name`, `transient`, `input`, `capacity`,
//~ `name` is given twice; keep one
//~ invalid `name`; write `name = "Damage"`
//~ invalid `transient`; write `transient`, with no value
//~ invalid `history`; write `history = 1024`, with a positive integer or a constant
//~ expected keys in parentheses; `#[event(..)]` takes `name`, `transient`, `input`, `capacity`,
//~ move `#[event(..)]` up to `OnField` itself
//~ unexpected key `capacity`; an entry takes `name`, `transient`, `input`; other keys go on the
//~ unexpected key `transient`; a registry takes `group`; other keys go on an entry or on the
//~ a `transient` event is not recorded, so no replay could feed it as an `input`; keep one
