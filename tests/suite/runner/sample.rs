//! The game of the samples in `tests/data`. The fuzz targets and the children that crash play it too.

use std::collections::HashMap;

use event_core::Simulation;
use event_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Event, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    Hire(String),
    Pay { gold: u128 },
    Panic,
    Hang,
}

#[derive(Event, Debug, PartialEq, Serialize, Deserialize)]
#[event(history = 2)]
pub struct Arrived(pub String);

events!(pub struct CampEvents<Order, Arrived>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rank {
    Recruit,
    Veteran { morale: f32, scars: Option<i8> },
}

#[derive(Default, Serialize, Deserialize)]
pub struct Camp {
    pub gold: u128,
    pub crew: HashMap<String, Rank>,
    pub travelling: Timers<Arrived>,
    pub arrivals: EventReader<Arrived>,
    /// What an order to panic or to hang does.
    #[serde(skip)]
    pub fail: Option<fn(&Order)>,
}

impl Simulation for Camp {
    type Events = CampEvents;

    fn tick(&mut self, events: &mut CampEvents) {
        for order in events.read::<Order>() {
            match order {
                Order::Hire(name) => _ = self.travelling.after(2, Arrived(name.clone())),
                Order::Pay { gold } => {
                    self.gold = self.gold.wrapping_add(*gold);
                    self.crew
                        .values_mut()
                        .for_each(|rank| *rank = Rank::Veteran { morale: 0.5, scars: Some(-1) });
                }
                Order::Panic | Order::Hang => self.fail.into_iter().for_each(|fail| fail(order)),
            }
        }
        self.crew.extend(self.arrivals.read(events).map(|it| (it.0.clone(), Rank::Recruit)));
        self.travelling.tick(events);
    }

    fn restore(&mut self, saved: Self) {
        *self = Self { fail: self.fail, ..saved };
    }
}
