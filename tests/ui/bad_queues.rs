use event_core::prelude::*;

#[derive(Event)]
#[event(capacity = 0)]
struct Zero;

const NONE: usize = 0;

#[derive(Event)]
#[event(history = NONE)]
struct ZeroConstant;

#[derive(Event)]
#[event(capacity = 4, overflow = "block")]
struct UnknownOverflow;

#[derive(Event)]
#[event(overflow = "drop_oldest")]
struct OverflowAlone;

#[derive(Event)]
#[event(capacity = 4, history = 8)]
struct TwoKinds;

fn main() {}
