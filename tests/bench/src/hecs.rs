//! A world of `event-hecs` against one that is stored and copied as rows, with no checks.

mod rows;

use std::hint::black_box;

use event_core::{Runner, Simulation};
use fastrand::Rng;
use hecs::World;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::harness::{Contender, header, row};

const ENTITIES: u32 = 10_000;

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
struct Health(u32);

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Sleeping;

event_hecs::world! {
    struct Listed { position: Position, velocity: Velocity, health: Health, sleeping: Sleeping }
}

#[derive(Serialize, Deserialize)]
struct InRows(#[serde(with = "rows::SavedWorld")] World);

event_core::events!(<>);

#[derive(Serialize, Deserialize)]
struct Game<W>(W);

impl<W: Serialize + DeserializeOwned> Simulation for Game<W> {
    type Events = Events;
    fn tick(&mut self, _: &mut Events) {}
}

fn spawn(world: &mut World, archetype: u32, rng: &mut Rng) {
    let position = Position { x: 1000.0 * rng.f32(), y: 1000.0 * rng.f32() };
    let velocity = Velocity { x: rng.f32() - 0.5, y: rng.f32() - 0.5 };
    let health = Health(rng.u32(..300));
    match archetype {
        0 => world.spawn((position,)),
        1 => world.spawn((position, velocity)),
        2 => world.spawn((position, velocity, health)),
        _ => world.spawn((position, health, Sleeping)),
    };
}

/// The ids rise in the order of a query, which is the best case for `spawn_at`.
fn fresh() -> World {
    let (mut world, mut rng) = (rows::new_world(), Rng::with_seed(1));
    (0..ENTITIES).for_each(|index| spawn(&mut world, index * 4 / ENTITIES, &mut rng));
    world
}

/// A tenth of the entities have died, and others have taken their ids.
fn played() -> World {
    let (mut world, mut rng) = (fresh(), Rng::with_seed(2));
    let dead = rng.choose_multiple(world.iter().map(|it| it.entity()), ENTITIES as usize / 10);
    dead.iter().for_each(|&entity| world.despawn(entity).unwrap());
    dead.iter().for_each(|_| spawn(&mut world, rng.u32(..4), &mut rng));
    world
}

fn save<W: Serialize + DeserializeOwned + 'static>(world: W) -> Contender<'static> {
    let runner = Runner::new(Game(world)).unwrap();
    Box::new(move || u64::from(!runner.save().unwrap().is_empty()))
}

fn load<W: Serialize + DeserializeOwned + 'static>(
    world: W,
    len: fn(&W) -> u32,
) -> Contender<'static> {
    let mut runner = Runner::new(Game(world)).unwrap();
    let save = runner.save().unwrap();
    Box::new(move || {
        runner.load(&save).unwrap();
        len(&runner.state().0).into()
    })
}

fn write(world: &impl Serialize) -> Contender<'_> {
    Box::new(move || u64::from(!black_box(postcard::to_stdvec(world).unwrap()).is_empty()))
}

fn read<W: Serialize + DeserializeOwned>(world: &W, len: fn(&W) -> u32) -> Contender<'_> {
    let bytes = postcard::to_stdvec(world).unwrap();
    Box::new(move || len(&postcard::from_bytes(&bytes).unwrap()).into())
}

/// Copies the two sources in turn into one world.
fn clone_from(sources: [&Listed; 2]) -> Contender<'_> {
    let (mut target, mut turn) = (Listed::default(), 0);
    Box::new(move || {
        turn ^= 1;
        target.clone_from(sources[turn]);
        target.len().into()
    })
}

fn compare(title: &str, new_world: fn() -> World) {
    let listed = || {
        let mut listed = Listed::default();
        *listed = new_world();
        listed
    };
    let in_rows = || InRows(new_world());
    let (ours, theirs) = (listed(), in_rows());
    let copy_rows = || -> Contender<'_> { Box::new(|| rows::copy(&theirs.0).len().into()) };
    let mut respawned = listed();
    let first = respawned.iter().next().unwrap().entity();
    respawned.despawn(first).unwrap();
    spawn(&mut respawned, 0, &mut Rng::with_seed(3));

    header(title, &["rows"]);
    row("`Runner::save`", [save(listed()), save(in_rows())]);
    row("`Runner::load`", [load(listed(), |it| it.len()), load(in_rows(), |it| it.0.len())]);
    row("write postcard", [write(&ours), write(&theirs)]);
    row("read postcard", [read(&ours, |it| it.len()), read(&theirs, |it| it.0.len())]);
    row("`clone`", [Box::new(|| ours.clone().len().into()), copy_rows()]);
    row("`clone_from`, other entities", [clone_from([&ours, &respawned]), copy_rows()]);
    row("`clone_from`, the same entities", [clone_from([&ours, &ours]), copy_rows()]);
}

pub fn run() {
    compare("10,000 new entities in 4 archetypes", fresh);
    compare("the same, after a tenth were replaced", played);
}
