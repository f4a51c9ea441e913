//! A checkpoint of a hecs world against postcard, which stores no names and reuses its buffer.

use std::hint::black_box;
use std::{io, mem};

use event_core::inspect::{Entry, Reader};
use event_core::{Runner, Simulation};
use hecs::{Entity, World};
use serde::{Deserialize, Serialize, Serializer};

use super::game::Events;
use crate::harness::{Contender, header, row};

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

/// The runner reads one checkpoint in 32 back. A median of single steps would leave that out.
const STEPS: u32 = 32;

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

fn with_runner(entities: u32, has_file: bool) -> Contender<'static> {
    let mut runner = Runner::new(level(entities)).unwrap().with_checkpoint_period(1);
    if has_file {
        runner.record_to(io::sink(), &[]).unwrap();
    }
    Box::new(move || {
        (0..STEPS).for_each(|_| runner.step().unwrap());
        runner.state().0.len().into()
    })
}

fn with_postcard(entities: u32) -> Contender<'static> {
    let (level, mut bytes) = (level(entities), Vec::new());
    Box::new(move || {
        for _ in 0..STEPS {
            bytes.clear();
            bytes = black_box(postcard::to_extend(&level, mem::take(&mut bytes)).unwrap());
        }
        level.0.len().into()
    })
}

fn print_size(entities: u32) {
    let runner = Runner::new(level(entities)).unwrap();
    let file = runner.reporter().write_to(Vec::new(), &[]).unwrap();
    let entry = Reader::new(file.as_slice()).unwrap().next_entry().unwrap();
    let Some(Entry::Checkpoint { bytes, .. }) = entry else { panic!("{entry:?}") };
    let ratio = postcard::to_stdvec(runner.state()).unwrap().len() as f64 / bytes as f64;
    println!("| {entities} entities, its size in a file | {} kB | {ratio:.2}x |", bytes / 1000);
}

pub fn run() {
    header("32 steps with checkpoints", &["postcard"]);
    for entities in [10_000, 100_000] {
        for (name, has_file) in [("to memory", false), ("also compressed for a file", true)] {
            let contenders = [with_runner(entities, has_file), with_postcard(entities)];
            row(&format!("{entities} entities, {name}"), contenders);
        }
        print_size(entities);
    }
}
