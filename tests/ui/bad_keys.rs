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
