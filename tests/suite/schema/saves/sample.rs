//! The game whose saves are in `tests/data`. The fuzz target `save` loads it too.

use event_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(name = "Damage")]
struct DamageV1(u8);

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(version = 2, from = DamageV1)]
pub struct Damage {
    amount: u32,
}

impl From<DamageV1> for Damage {
    fn from(old: DamageV1) -> Self {
        Self { amount: old.0.into() }
    }
}

#[derive(Event, Serialize, Deserialize)]
#[event(history = 2)]
pub enum Order {
    Say(String),
    All(Vec<Order>),
}

#[derive(Event, Serialize, Deserialize)]
#[event(capacity = 2, overflow = "drop_oldest")]
pub struct Step(i8);

#[derive(Event, Serialize, Deserialize)]
#[event(transient)]
pub struct Click;

events!(#[event(group)] #[derive(Serialize)] pub struct Feet<Step>);
events!(#[derive(Serialize)] pub struct Events<Order, Damage, Click, #[event(prefix = "feet.")] ..Feet>);

#[derive(Default, Serialize, Deserialize)]
pub struct Game {
    #[serde(with = "event_core::save")]
    pub events: Events,
    #[serde(with = "event_core::save")]
    pub timers: Timers<Damage>,
    #[serde(with = "event_core::save")]
    pub intervals: Intervals<Damage>,
    pub reader: EventReader<Order>,
}

pub fn played() -> Game {
    let mut game = Game::default();
    let Game { events, timers, intervals, reader } = &mut game;
    events.send(Click);
    for word in ["wait", "go"] {
        reader.skip_to_end(events);
        events.send(Order::All(vec![Order::Say(word.into())]));
        events.send_batch([1, 2, 300].map(|amount| Damage { amount }));
        events.swap_buffers();
    }
    events.retain(|hit: &mut Damage| hit.amount != 2);
    events.send_batch([-1, 2, -3].map(Step));
    timers.after(1, Damage { amount: 4 });
    timers.after(9, Damage { amount: 5 });
    timers.tick(events);
    intervals.every(3, Damage { amount: 6 });
    intervals.tick(events);
    game
}

/// Whatever opens must be a state that the game can go on from.
pub fn play_on(mut game: Game) {
    for _ in 0..2 {
        postcard::to_stdvec(&game).unwrap();
        game.reader.read(&game.events).for_each(drop);
        game.events.settle(2, |_, _| {}).unwrap();
        game.timers.tick(&mut game.events);
        game.intervals.tick(&mut game.events);
        game.events.swap_buffers();
    }
}
