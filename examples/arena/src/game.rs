//! The simulation: deterministic from a seed, one frame of events for each tick.

use std::fmt::Write;

use anyhow::Result;
use arena_hunting::Hunting;
use arena_world::{Body, Kind, SavedWorld};
use event_core::prelude::*;
use event_core::{Checksum, FeedbackLoop, QueueStats};
use fastrand::Rng;
use hecs::World;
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

#[derive(Serialize, Deserialize)]
pub struct Game {
    pub events: ArenaEvents,
    #[serde(with = "SavedWorld")]
    pub world: World,
    pub frame: u64,
    pub score: u32,
    /// How many events each queue has had, in the order of `stats`.
    totals: Vec<usize>,
    #[serde(skip)]
    rules: Rules,
    #[serde(with = "SavedRng")]
    rng: Rng,
    timers: Timers<Spawn>,
    #[serde(skip)]
    hunting: Hunting<ArenaEvents>,
}

impl Game {
    pub fn new(seed: u64, rules: Rules) -> Self {
        let (mut events, mut timers) = (ArenaEvents::new(), Timers::new());
        events.send(Spawn(Kind::Player));
        events.send_batch((0..BARRELS).map(|_| Spawn(Kind::Barrel)));
        for hunter in 0..HUNTERS {
            timers.after(20 + 40 * hunter, Spawn(Kind::Hunter));
        }
        Self {
            totals: vec![0; events.stats().iter().len()],
            events,
            world: World::new(),
            frame: 0,
            score: 0,
            rules,
            rng: Rng::with_seed(seed),
            timers,
            hunting: Hunting::default(),
        }
    }

    /// The state between two frames, for a checkpoint.
    pub fn save(&self) -> postcard::Result<Vec<u8>> {
        postcard::to_stdvec(self)
    }

    /// Goes on from a saved state, under this game's rules.
    pub fn load(&mut self, state: &[u8]) -> postcard::Result<()> {
        *self = Self { rules: self.rules, ..postcard::from_bytes(state)? };
        Ok(())
    }

    /// Makes this frame's events readable, once the input has been sent. A chain of explosions runs
    /// to its end here, so it takes one frame and a recording holds all of it.
    pub fn begin_frame(&mut self) -> Result<(), FeedbackLoop> {
        self.timers.tick(&mut self.events);
        self.events.swap_buffers();
        self.events.settle(MAX_ROUNDS, |inbox, outbox| {
            arena_combat::resolve(&mut self.world, &inbox, outbox);
            announcing::keep_score(&mut self.score, &inbox, outbox);
        })
    }

    /// Runs the other systems. What they send is read in the next frame.
    pub fn end_frame(&mut self) {
        let world = &mut self.world;
        let (inbox, mut outbox) = self.events.split();
        spawning::schedule_respawns(&mut self.timers, &inbox);
        spawning::spawn(world, &mut self.rng, &inbox, &mut outbox);
        arena_movement::update(world, self.rules.bullet_damage, &inbox, &mut outbox);
        arena_combat::make_sparks(&inbox, &mut outbox);
        announcing::make_noise(&inbox, &mut outbox);
        self.hunting.update(self.frame, world, &mut self.events);

        for (total, queue) in self.totals.iter_mut().zip(self.events.stats().iter()) {
            *total += queue.readable;
        }
        self.frame += 1;
    }

    /// Each queue of the simulation, with how many events it has had.
    pub fn traffic(&self) -> impl Iterator<Item = (QueueStats, usize)> {
        let queues = self.events.stats().iter().zip(self.totals.iter().copied());
        queues.filter(|(queue, _)| !queue.field.starts_with("menu."))
    }

    pub fn summary(&self) -> Result<String> {
        let bodies: Vec<Body> = self.world.query::<&Body>().iter().copied().collect();
        let checksum =
            Checksum::new().events(&self.events)?.value(&(bodies, &self.timers))?.finish();
        let mut text =
            format!("frames {}, score {}, checksum {checksum:016x}", self.frame, self.score);
        for (queue, total) in self.traffic() {
            write!(text, "\n{total:8} {}", queue.name)?;
        }
        Ok(text)
    }
}
