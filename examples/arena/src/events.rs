//! The game's registry: a line for each plugin's events, and the few events of its own.

use arena_combat::CombatEvents;
use arena_hunting::HuntingEvents;
use arena_movement::MovementEvents;
use arena_world::Kind;
use event_core::prelude::*;
use serde::{Deserialize, Serialize};

events! {
    pub struct ArenaEvents {
        movement: ..MovementEvents,
        hunting: ..HuntingEvents,
        combat: ..CombatEvents,
        spawn: Spawn,
        sound: Sound,
        news: News,
    }
}

/// Something is due to enter the arena. Timers send it.
#[derive(Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spawn(pub Kind);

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

#[test]
fn the_events_match_the_committed_schema() {
    event_core::assert_schema_file::<ArenaEvents>("events.schema.json");
}
