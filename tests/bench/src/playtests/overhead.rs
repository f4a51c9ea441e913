//! What `explore` adds to a tick of a game that sends 20 events a frame, and does little else.

use std::time::Instant;

use event_core::{Runner, Simulation, prelude::*};
use event_playtest::Playtest;
use serde::{Deserialize, Serialize};

use crate::harness::{duration, median};

const TICKS: u64 = 500_000;

#[derive(Event, Serialize, Deserialize)]
#[event(input)]
enum Order {
    Walk { entity: u32, dx: i8, dy: i8 },
    Attack { entity: u32 },
    Rest,
}
#[derive(Event, Serialize, Deserialize)]
struct Moved {
    entity: u32,
    x: f32,
    y: f32,
}
#[derive(Event, Serialize, Deserialize)]
struct Hit {
    entity: u32,
    amount: u16,
}
#[derive(Event, Serialize, Deserialize)]
enum Sound {
    Step,
    Thud,
}

events!(<Order, Moved, Hit, Sound>);

#[derive(Default, Serialize, Deserialize)]
struct Crowd {
    places: [(i8, i8); 12],
    frame: u16,
}

impl Simulation for Crowd {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        let (inbox, mut outbox) = events.split();
        for order in inbox.read::<Order>() {
            if let Order::Walk { entity, dx, dy } = *order
                && let Some((x, y)) = self.places.get_mut(entity as usize)
            {
                (*x, *y) = (x.saturating_add(dx.signum()), y.saturating_add(dy.signum()));
            }
        }
        self.frame = self.frame.wrapping_add(1);
        let moves = (0..).zip(self.places).map(|(entity, (x, y))| Moved {
            entity,
            x: x.into(),
            y: y.into(),
        });
        outbox.send_batch(moves);
        outbox.send_batch((0..5).map(|entity| Hit { entity, amount: self.frame % 40 }));
        outbox.send_batch([Sound::Step, Sound::Step, Sound::Thud]);
    }
}

pub fn run() {
    println!(
        "\n| a tick with 20 events, on one thread | time | times a `Runner`'s step |\n|---|---|---|"
    );
    let rounds = Vec::from_iter((0..7).map(|seed| [explored(seed), stepped(), bare()]));
    for (place, name) in
        ["in `explore`, with its saves and loads", "in a `Runner`", "in a bare loop"]
            .into_iter()
            .enumerate()
    {
        let (time, ratio) =
            (rounds.iter().map(|it| it[place]), rounds.iter().map(|it| it[place] / it[1]));
        println!("| {name} | {} | {:.2}x |", duration(median(time)), median(ratio));
    }
}

fn per_tick(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() / TICKS as f64
}

fn explored(seed: u64) -> f64 {
    let playtest = Playtest::new(|_| Crowd::default()).seed(seed).frames(TICKS).threads(1);
    per_tick(|| playtest.explore().unwrap().assert_passed())
}

fn stepped() -> f64 {
    let mut runner = Runner::new(Crowd::default()).unwrap();
    per_tick(|| {
        for _ in 0..TICKS {
            runner.inputs().send(Order::Rest);
            runner.step().unwrap();
        }
    })
}

fn bare() -> f64 {
    let (mut game, mut events) = (Crowd::default(), Events::new());
    per_tick(|| {
        for _ in 0..TICKS {
            events.send(Order::Rest);
            events.swap_buffers();
            game.tick(std::hint::black_box(&mut events));
        }
    })
}
