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

/// The same events as one enum, each of which `eventlog` must read to count it by its variant.
#[derive(Event, Serialize, Deserialize)]
pub enum Msg {
    Moved(Moved),
    Damage(Damage),
}

events!(pub struct Messages<Msg>);

pub fn as_messages<'a>(game: &Game, messages: &'a mut Messages) -> &'a Messages {
    let pairs = game.read::<Damage>().iter().zip(game.read::<Moved>());
    messages.send_batch(pairs.flat_map(|(a, b)| [Msg::Damage(a.clone()), Msg::Moved(b.clone())]));
    messages.swap_buffers();
    messages
}
