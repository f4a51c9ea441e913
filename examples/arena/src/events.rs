//! Every event of the game. Each declares the kind of queue that it needs.

use event_core::prelude::*;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::grid::{Cell, Direction};
use crate::world::Kind;

/// All that comes from outside the simulation, so all that a replay feeds. It is an enum because
/// the order of a move and a shot matters.
#[derive(Event, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[event(input)]
pub enum Command {
    Move(Direction),
    Fire,
}

/// Something is due to enter the arena. Timers send it.
#[derive(Event, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spawn(pub Kind);

/// A hunter wants a path. It is a job for the workers, and not worth recording.
#[derive(Event, Debug, PartialEq)]
#[event(transient)]
pub struct Think {
    pub hunter: Entity,
    pub from: Cell,
}

/// Someone tries to walk to a neighbouring cell.
#[derive(Event, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub who: Entity,
    pub to: Cell,
}

#[derive(Event, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fired {
    pub from: Cell,
    pub toward: Direction,
}

/// Whatever stands in a cell is hurt.
#[derive(Event, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub at: Cell,
    pub damage: u8,
}

#[derive(Event, Debug, PartialEq, Serialize, Deserialize)]
pub struct Died {
    pub kind: Kind,
    pub at: Cell,
}

#[derive(Event, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explosion {
    pub at: Cell,
}

/// A flash on the screen. A long chain makes more than anyone can see, so a ring keeps the newest.
#[derive(Event, Debug, PartialEq)]
#[event(transient, capacity = 64, overflow = "drop_oldest")]
pub struct Spark(pub Cell);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Noise {
    Pew,
    Thud,
    Boom,
}

/// Ten thuds at once are one louder thud.
#[derive(Event, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[event(coalesce)]
pub struct Sound {
    pub noise: Noise,
    pub volume: u8,
}

impl Sound {
    pub fn of(noise: Noise) -> Self {
        Self { noise, volume: 1 }
    }
}

impl Coalesce for Sound {
    type Key = Noise;

    fn key(&self) -> Noise {
        self.noise
    }

    fn merge(&mut self, later: Self) {
        self.volume = self.volume.saturating_add(later.volume);
    }
}

/// A line for the log. The display reads at its own rate, so these are kept for a while.
#[derive(Event, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[event(history = 32)]
pub enum News {
    HunterDown { score: u32 },
    PlayerDown,
    PlayerEnters,
}

events!(pub struct ArenaEvents<Command, Spawn, Think, Step, Fired, Hit, Died, Explosion, Spark, Sound, News>);

#[test]
fn the_events_match_the_committed_schema() {
    event_core::assert_schema_file::<ArenaEvents>("events.schema.json");
}
