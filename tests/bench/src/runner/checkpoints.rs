//! A checkpoint of a hecs world against postcard, which stores no names and reuses its buffer.

use std::hint::black_box;
use std::time::Instant;
use std::{io, mem};

use event_core::inspect::{Entry, Reader};
use event_core::{Runner, Simulation};
use hecs::{Entity, World};
use serde::{Deserialize, Serialize, Serializer};

use super::game::Events;
use crate::harness::{duration, header, median};

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Position {
    x: f32,
    y: f32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Velocity {
    x: f32,
    y: f32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Health {
    points: u16,
    team: Team,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Team {
    Red,
    Blue,
}

/// The frames between two checkpoints. The steps in between cost next to nothing, so there need not be 600.
const PERIOD: u64 = 4;
/// The runner reads one large checkpoint in 32 back, so a round takes that many, to have one of those in it.
const CHECKPOINTS: u64 = 32;
const ROUNDS: usize = 21;

type Unit = (Entity, Position, Velocity, Health);

#[derive(Deserialize)]
#[serde(from = "Vec<Unit>")]
struct Level(World);

/// It copies nothing, so that the time is the format's own.
impl Serialize for Level {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(self.0.query::<(Entity, &Position, &Velocity, &Health)>().iter())
    }
}

impl From<Vec<Unit>> for Level {
    fn from(units: Vec<Unit>) -> Self {
        let mut world = World::new();
        for (entity, position, velocity, health) in units {
            world.spawn_at(entity, (position, velocity, health));
        }
        Self(world)
    }
}

impl Simulation for Level {
    type Events = Events;
    fn tick(&mut self, _: &mut Events) {}
}

fn level(entities: u32) -> Level {
    let (mut world, mut rng) = (World::new(), fastrand::Rng::with_seed(1));
    for _ in 0..entities {
        let team = if rng.bool() { Team::Red } else { Team::Blue };
        world.spawn((
            Position { x: 1000.0 * rng.f32(), y: 1000.0 * rng.f32() },
            Velocity { x: rng.f32() - 0.5, y: rng.f32() - 0.5 },
            Health { points: rng.u16(..300), team },
        ));
    }
    Level(world)
}

/// How many seconds the work takes.
fn time(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The seconds that one round measured.
struct Round {
    slowest_step: f64,
    /// All the steps from one checkpoint to the next, as a mean.
    period: f64,
    /// One call of postcard, as a median.
    postcard: f64,
}

fn print_times(entities: u32, has_file: bool) {
    let mut runner = Runner::new(level(entities)).unwrap().with_checkpoint_period(PERIOD);
    if has_file {
        runner.record_to(io::sink(), &[]).unwrap();
    }
    let mut bytes = Vec::new();
    let rounds = Vec::from_iter((0..ROUNDS).map(|_| {
        let steps =
            Vec::from_iter((0..CHECKPOINTS * PERIOD).map(|_| time(|| runner.step().unwrap())));
        let postcard = median((0..CHECKPOINTS).map(|_| {
            bytes.clear();
            let buffer = mem::take(&mut bytes);
            time(|| bytes = black_box(postcard::to_extend(runner.state(), buffer).unwrap()))
        }));
        Round {
            slowest_step: steps.iter().copied().fold(0.0, f64::max),
            period: steps.iter().sum::<f64>() / CHECKPOINTS as f64,
            postcard,
        }
    }));

    let output = if has_file { "with `record_to`" } else { "to memory" };
    let print = |what: &str, ours: fn(&Round) -> f64| {
        let seconds = duration(median(rounds.iter().map(ours)));
        let ratio = median(rounds.iter().map(|round| round.postcard / ours(round)));
        println!("| {entities} entities, {output}, {what} | {seconds} | {ratio:.2}x |");
    };
    print("the mean", |round| round.period);
    print("the slowest step", |round| round.slowest_step);
}

/// A checkpoint that a step took, since the first one of a file is not taken within a step.
fn print_size(entities: u32) {
    let mut runner = Runner::new(level(entities)).unwrap().with_checkpoint_period(PERIOD);
    let file = tempfile::NamedTempFile::new().unwrap();
    runner.record_to(file.reopen().unwrap(), &[]).unwrap();
    (0..=PERIOD).for_each(|_| runner.step().unwrap());
    let mut reader = Reader::new(file.as_file()).unwrap();
    let bytes = loop {
        if let Entry::Checkpoint { frame: PERIOD, bytes, .. } =
            reader.next_entry().unwrap().unwrap()
        {
            break bytes;
        }
    };
    let ratio = postcard::to_stdvec(runner.state()).unwrap().len() as f64 / bytes as f64;
    println!("| {entities} entities, its size in a file | {} kB | {ratio:.2}x |", bytes / 1000);
}

pub fn run() {
    header("a checkpoint", &["postcard"]);
    for entities in [10_000, 100_000] {
        print_times(entities, false);
        print_times(entities, true);
        print_size(entities);
    }
}
