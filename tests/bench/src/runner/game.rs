//! A game of eight types of event, four of them in use, which does little but send and read them.

use event_core::Simulation;
use event_core::prelude::*;
use serde::{Deserialize, Serialize};

macro_rules! small_events {
    ($($name:ident)*) => {
        $(
            #[derive(Event, Serialize, Deserialize)]
            pub struct $name {
                pub entity: u32,
                pub amount: f32,
            }
        )*
        events!(pub struct Events<$($name),*>);
    };
}

small_events!(Pressed Moved Hit Died Healed Looted Spawned Spoke);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Style {
    /// A tenth of the events are inputs, and the rest were sent in the frame before.
    Plain,
    /// Of those, a third come from a chain in `settle`.
    Chained,
    /// A third are changed in place, after they were encoded once.
    Edited,
    AllInputs,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Game {
    pub style: Style,
    /// How many events a frame has.
    pub size: u32,
    pub sum: u64,
}

impl Game {
    pub fn inputs(&self) -> impl Iterator<Item = Pressed> + use<> {
        let count = if self.style == Style::AllInputs { self.size } else { self.size / 10 };
        (0..count).map(|entity| Pressed { entity, amount: 1.0 })
    }
}

impl Simulation for Game {
    type Events = Events;

    #[inline(never)]
    fn tick(&mut self, events: &mut Events) {
        let each = if self.style == Style::AllInputs { 0..0 } else { 0..self.size * 3 / 10 };
        match self.style {
            Style::Chained => (events.settle(4, |inbox, outbox| {
                let hits = inbox.read::<Hit>().iter();
                outbox.send_batch(hits.map(|hit| Died { entity: hit.entity, amount: 0.0 }));
            }))
            .unwrap(),
            Style::Edited => events.read_mut::<Hit>().iter_mut().for_each(|hit| hit.amount *= 0.5),
            Style::Plain | Style::AllInputs => {}
        }
        let entities = (events.read::<Pressed>().iter().map(|it| it.entity))
            .chain(events.read::<Moved>().iter().map(|it| it.entity))
            .chain(events.read::<Hit>().iter().map(|it| it.entity))
            .chain(events.read::<Died>().iter().map(|it| it.entity));
        self.sum += entities.map(u64::from).sum::<u64>();

        events.send_batch(each.clone().map(|entity| Moved { entity, amount: 0.5 }));
        events.send_batch(each.clone().map(|entity| Hit { entity, amount: 2.0 }));
        if self.style != Style::Chained {
            events.send_batch(each.map(|entity| Died { entity, amount: 0.0 }));
        }
    }
}
