//! What `explore` adds to a tick of a game that sends 20 events a frame, and does little else.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use event_core::tools::RestorePoint;
use event_core::{Runner, Simulation, prelude::*};
use event_playtest::Playtest;
use serde::{Deserialize, Serialize};

use crate::harness::{duration, median};

const TICKS: u64 = 500_000;
static LOADS: AtomicU64 = AtomicU64::new(0);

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
    fn restore(&mut self, saved: Self) {
        LOADS.fetch_add(1, Relaxed);
        *self = saved;
    }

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
    let rounds = Vec::from_iter((0..7).map(|seed| {
        let (all, stepped, bare) = (explored(seed), stepped(), bare());
        let restoring = LOADS.swap(0, Relaxed) as f64 / TICKS as f64 * resumed();
        LOADS.store(0, Relaxed);
        [stepped, all, all - restoring - bare]
    }));
    let names =
        ["in a `Runner`", "in `explore`", "the same, less the game's own tick and the loads"];
    for (place, name) in names.into_iter().enumerate() {
        let (time, ratio) =
            (rounds.iter().map(|it| it[place]), rounds.iter().map(|it| it[place] / it[0]));
        println!("| {name} | {} | {:.2}x |", duration(median(time)), median(ratio));
    }
}

fn seconds_each(count: u64, mut work: impl FnMut()) -> f64 {
    let start = Instant::now();
    (0..count).for_each(|_| work());
    start.elapsed().as_secs_f64() / count as f64
}

fn explored(seed: u64) -> f64 {
    let playtest = Playtest::new(|_| Crowd::default()).seed(seed).frames(TICKS).threads(1);
    seconds_each(1, || playtest.explore().unwrap().assert_passed()) / TICKS as f64
}

fn stepped() -> f64 {
    let mut runner = Runner::new(Crowd::default()).unwrap();
    seconds_each(TICKS, || {
        runner.inputs().send(Order::Rest);
        runner.step().unwrap();
    })
}

fn resumed() -> f64 {
    let mut runner = Runner::new(Crowd::default()).unwrap();
    (0..2).for_each(|_| runner.step().unwrap());
    let restore_point = RestorePoint::of(&runner).unwrap();
    seconds_each(10_000, || restore_point.resume(&mut runner).unwrap())
}

fn bare() -> f64 {
    let (mut game, mut events) = (Crowd::default(), Events::new());
    seconds_each(TICKS, || {
        events.send(Order::Rest);
        events.swap_buffers();
        game.tick(std::hint::black_box(&mut events));
    })
}
