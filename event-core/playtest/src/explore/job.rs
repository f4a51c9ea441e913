//! What a run is given.

use std::sync::Arc;

use super::donors::Donors;
use super::habits::Habits;
use super::known::Known;
use super::memory::Memory;
use super::trails::{Before, Place};
use crate::play::{Origin, Play};

/// After a wait or a hold, this many frames are played, for what it changed in silence.
pub const FRAMES_AFTER_A_DRILL: u64 = 4;

/// What all runs of a round go by.
#[derive(Clone)]
pub struct Knowledge {
    pub known: Known,
    pub habits: Habits,
    pub donors: Donors,
}

pub struct Job {
    pub start: Arc<Start>,
    pub plan: Plan,
    /// The most frames that it may take, whatever it finds.
    pub limit: u64,
    pub seed: u64,
}

pub struct Start {
    pub origin: Origin,
    pub memory: Memory,
    /// The way to it, unless it is a first state.
    pub place: Option<Place>,
}

pub enum Plan {
    /// For at least so many frames, and on while they bring something new.
    Play(u64),
    Wait(u64),
    /// An action, and for how many frames.
    Hold(usize, u64),
    Follow(Play),
}

impl Job {
    pub fn before(&self, first: Origin) -> Before {
        self.start.place.map_or(Before::First(first), Before::Trail)
    }
}

impl Start {
    pub fn at(origin: Origin) -> Arc<Self> {
        Arc::new(Self { origin, memory: Memory::default(), place: None })
    }
}

impl Plan {
    pub fn frames(&self) -> u64 {
        match self {
            Self::Play(patience) => *patience,
            Self::Wait(frames) | Self::Hold(_, frames) => frames + FRAMES_AFTER_A_DRILL,
            Self::Follow(play) => play.frames,
        }
    }
}
