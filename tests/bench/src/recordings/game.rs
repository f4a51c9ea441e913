//! A game of small events, in frames of any size.

use event_core::prelude::*;
use serde::{Deserialize, Serialize};

/// With this many of each type, an hour at 60 frames a second takes 60 MB.
pub const TYPICAL: u32 = 19;

#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Moved {
    entity: u32,
    to: (f32, f32),
}

#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Damage {
    target: u32,
    amount: u16,
    kind: Kind,
}

#[derive(Clone, Serialize, Deserialize)]
enum Kind {
    Blade,
    Fire(u8),
}

events!(#[derive(Clone)] pub struct Game<Moved, Damage>);

/// Makes the next frame, with `each` events of each type.
pub fn advance(events: &mut Game, each: u32) -> &Game {
    events.send_batch((0..each).map(|entity| Moved { entity, to: (entity as f32, 0.5) }));
    events.send_batch((0..each).map(|target| Damage {
        target: target * 100,
        amount: (target * 37 % 300) as u16,
        kind: if target.is_multiple_of(3) { Kind::Fire(2) } else { Kind::Blade },
    }));
    events.swap_buffers();
    events
}
