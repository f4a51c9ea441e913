//! The simulation: deterministic from a seed, one frame of events for each tick.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;
use arena_hunting::Hunting;
use arena_world::{ArenaWorld, Kind};
use event_core::prelude::*;
use event_core::{Checksum, QueueStats, Simulation};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::events::{ArenaEvents, Spawn};
use crate::{announcing, spawning};

const BARRELS: usize = 30;
const HUNTERS: u64 = 10;
/// A hit, a death and an explosion for each barrel, and then the last blast's victims.
const MAX_ROUNDS: usize = 3 * BARRELS + 3;

#[derive(Clone, Copy)]
pub struct Rules {
    pub bullet_damage: u8,
}

impl Default for Rules {
    fn default() -> Self {
        Self { bullet_damage: 2 }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Rng")]
struct SavedRng(#[serde(getter = "Rng::get_seed")] u64);

impl From<SavedRng> for Rng {
    fn from(saved: SavedRng) -> Self {
        Self::with_seed(saved.0)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Game {
    #[serde(deserialize_with = "arena_world::read_any_form")]
    pub world: ArenaWorld,
    pub frame: u64,
    pub score: u32,
    /// How many events each field of the registry has had.
    totals: BTreeMap<String, usize>,
    #[serde(skip)]
    rules: Rules,
    #[serde(with = "SavedRng")]
    rng: Rng,
    timers: Timers<Spawn>,
    #[serde(skip)]
    hunting: Hunting<ArenaEvents>,
}

impl Simulation for Game {
    type Events = ArenaEvents;

    fn start(&mut self, events: &mut ArenaEvents) {
        events.send(Spawn(Kind::Player));
        events.send_batch((0..BARRELS).map(|_| Spawn(Kind::Barrel)));
        for hunter in 0..HUNTERS {
            self.timers.after(19 + 40 * hunter, Spawn(Kind::Hunter));
        }
    }

    fn tick(&mut self, events: &mut ArenaEvents) {
        let world = &mut self.world;
        // A chain of explosions runs to its end here, so it takes one frame.
        let chain = events.settle(MAX_ROUNDS, |inbox, outbox| {
            arena_combat::resolve(world, &inbox, outbox);
            announcing::keep_score(&mut self.score, &inbox, outbox);
        });
        chain.expect("each barrel explodes once");

        // What the other systems send is read in the next frame.
        let (inbox, mut outbox) = events.split();
        spawning::schedule_respawns(&mut self.timers, &inbox);
        spawning::spawn(world, &mut self.rng, &inbox, &mut outbox);
        arena_movement::update(world, self.rules.bullet_damage, &inbox, &mut outbox);
        arena_combat::make_sparks(&inbox, &mut outbox);
        announcing::make_noise(&inbox, &mut outbox);
        self.hunting.update(self.frame, world, events);
        self.timers.tick(events);

        for queue in counted(events) {
            *self.totals.entry(queue.field.to_owned()).or_default() += queue.readable;
        }
        self.frame += 1;
    }

    fn restore(&mut self, saved: Self) {
        *self = Self { rules: self.rules, ..saved };
    }
}

/// Sparks are transient, so a load loses them, and the state must not depend on them.
fn counted(events: &ArenaEvents) -> impl Iterator<Item = QueueStats> {
    events.stats().iter().filter(|queue| queue.field != "combat.spark")
}

impl Game {
    pub fn new(seed: u64, rules: Rules) -> Self {
        Self {
            world: ArenaWorld::new(),
            frame: 0,
            score: 0,
            totals: BTreeMap::new(),
            rules,
            rng: Rng::with_seed(seed),
            timers: Timers::new(),
            hunting: Hunting::default(),
        }
    }

    /// Each queue, with how many events it has had.
    pub fn traffic(&self, events: &ArenaEvents) -> impl Iterator<Item = (QueueStats, usize)> {
        counted(events).map(|queue| (queue, self.totals.get(queue.field).copied().unwrap_or(0)))
    }

    pub fn summary(&self, events: &ArenaEvents) -> Result<String> {
        let checksum = Checksum::new().events(events)?.value(self)?.finish();
        let mut text =
            format!("frames {}, score {}, checksum {checksum:016x}", self.frame, self.score);
        for (queue, total) in self.traffic(events) {
            write!(text, "\n{total:8} {}", queue.name)?;
        }
        Ok(text)
    }
}
