//! A bow charges in silence while its key is held, and any other frame lets the arrow go.

use event_core::{Simulation, prelude::*};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::Planted;

#[derive(Event, Clone, Copy, Debug, Serialize, Deserialize)]
#[event(input)]
pub enum Held {
    Left,
    Right,
    Jump,
    Crouch,
    Bow,
}

#[derive(Event, Serialize, Deserialize)]
pub enum News {
    Stepped(i8),
    Jumped,
    Shot { is_strong: bool },
}

events!(pub struct Events<Held, News>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Charge {
    x: i8,
    charge: u8,
}

impl Simulation for Charge {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        let (inbox, mut outbox) = events.split();
        match inbox.read::<Held>() {
            [Held::Bow, ..] => {
                return self.charge = self.charge.checked_add(1).expect("the charge overflows");
            }
            [way @ (Held::Left | Held::Right), ..] => {
                self.x = (self.x + if matches!(way, Held::Left) { -1 } else { 1 }).clamp(-30, 30);
                outbox.send(News::Stepped(self.x));
            }
            [Held::Jump, ..] => outbox.send(News::Jumped),
            _ => {}
        }
        let charge = std::mem::take(&mut self.charge);
        outbox.send_batch((charge > 0).then_some(News::Shot { is_strong: charge > 30 }));
    }
}

impl Planted for Charge {
    type Input = Held;
    const NAME: &str = "a key held for 256 frames";
    const BUGS: usize = 1;
    const EPISODE: u64 = 5000;

    fn new(_: u64) -> Self {
        Self::default()
    }

    fn even(rng: &mut Rng) -> Held {
        [Held::Left, Held::Right, Held::Jump, Held::Crouch, Held::Bow][rng.usize(..5)]
    }

    /// It holds the bow for a second on average.
    fn by_hand(&self, rng: &mut Rng) -> Vec<Held> {
        vec![if self.charge > 0 && rng.u32(..60) > 0 { Held::Bow } else { Self::even(rng) }]
    }
}
