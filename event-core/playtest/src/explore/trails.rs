//! How each saved state was reached. Plays share their beginnings, so they are kept as a tree.

use crate::play::{Origin, Play, Script};

#[derive(Default)]
pub struct Trails {
    kept: Vec<Leg>,
    /// Those that no saved state lies on. They last for one round.
    passing: Vec<Leg>,
}

/// What one run played.
struct Leg {
    before: Before,
    frames_before: u64,
    play: Play,
}

pub enum Before {
    First(Origin),
    Trail(Place),
}

/// A point of a leg.
#[derive(Clone, Copy)]
pub struct Place {
    leg: usize,
    is_kept: bool,
    pub frames: u64,
}

impl Trails {
    /// Returns the end of the new leg.
    pub fn add(&mut self, before: Before, play: Play, is_kept: bool) -> Place {
        let frames_before = match before {
            Before::First(_) => 0,
            Before::Trail(place) => self.frames(place),
        };
        let legs = if is_kept { &mut self.kept } else { &mut self.passing };
        let end = Place { leg: legs.len(), is_kept, frames: play.frames };
        legs.push(Leg { before, frames_before, play });
        end
    }

    pub fn forget_passing(&mut self) {
        self.passing.clear();
    }

    /// How many frames lead there.
    pub fn frames(&self, place: Place) -> u64 {
        self.leg(place).frames_before + place.frames
    }

    pub fn last_leg(&self, place: Place) -> Play {
        self.leg(place).play.part(0..place.frames)
    }

    pub fn script(&self, end: Place) -> Script {
        let mut places = vec![end];
        let origin = loop {
            match &self.leg(places[places.len() - 1]).before {
                Before::First(origin) => break origin.clone(),
                Before::Trail(earlier) => places.push(*earlier),
            }
        };
        let mut play = Play::default();
        places.iter().rev().for_each(|&place| play.append(&self.leg(place).play, 0..place.frames));
        Script { origin, play }
    }

    fn leg(&self, place: Place) -> &Leg {
        &(if place.is_kept { &self.kept } else { &self.passing })[place.leg]
    }
}

impl Place {
    /// Another point of the same leg.
    pub fn at(self, frames: u64) -> Self {
        Self { frames, ..self }
    }
}
