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

//~ invalid `capacity`; write `capacity = 16`, with a positive integer or a constant
//~ invalid `overflow`; write `overflow = "drop_newest"` or `overflow = "drop_oldest"`
//~ only a ring can overflow; add `capacity = 16`, or remove this
//~ an event has one kind of queue; keep `capacity` or `history`
//~ `history` must be at least 1
