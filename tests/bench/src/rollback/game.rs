//! A game of moving units, with eight types of event and a dozen events in each frame.

use event_core::Simulation;
use event_core::prelude::*;
use serde::{Deserialize, Serialize};

macro_rules! small_events {
    ($($name:ident)*) => {
        $(
            #[derive(Event, Clone, Serialize, Deserialize)]
            pub struct $name {
                pub unit: u32,
                pub amount: u8,
            }
        )*
        events!(#[derive(Clone)] pub struct Events<$($name),*>);
    };
}

small_events!(Pressed Moved Hit Died Healed Looted Spawned Spoke);

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Unit {
    position: [f32; 2],
    velocity: [f32; 2],
    health: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Game {
    units: Vec<Unit>,
    pub sum: u64,
}

impl Game {
    pub fn new(units: u32) -> Self {
        let unit = |id| Unit { position: [id as f32, 0.0], velocity: [0.5, 0.25], health: 100 };
        Self { units: (0..units).map(unit).collect(), sum: 1 }
    }
}

impl Simulation for Game {
    type Events = Events;

    #[inline(never)]
    fn tick(&mut self, events: &mut Events) {
        for Unit { position: [x, y], velocity: [dx, dy], .. } in &mut self.units {
            (*x, *y) = (*x + *dx, *y + *dy);
        }
        let (inbox, mut outbox) = events.split();
        for &Pressed { unit, amount } in inbox.read::<Pressed>() {
            self.sum += u64::from(amount);
            outbox.send(Hit { unit, amount });
        }
        for hit in inbox.read::<Hit>() {
            self.units[hit.unit as usize].health ^= u32::from(hit.amount);
        }
        self.sum += inbox.read::<Moved>().len() as u64;
        outbox.send_batch((0..8).map(|unit| Moved { unit, amount: 1 }));
    }
}
