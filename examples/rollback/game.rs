//! A duel for two, with every kind of queue, a reader and timers.

use event_core::Simulation;
use event_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(input, capacity = 2)]
pub struct Fire {
    pub player: usize,
}

#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Impact {
    target: usize,
}

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(history = 32)]
struct Scored {
    player: usize,
}

#[derive(
    Event, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[event(coalesce)]
pub enum Sound {
    Shot,
    Ouch(usize),
}

impl Coalesce for Sound {
    type Key = Self;
    fn key(&self) -> Self {
        *self
    }
    fn merge(&mut self, _: Self) {}
}

events!(#[derive(Clone)] pub struct DuelEvents<Fire, Impact, Scored, Sound>);

/// The rules know nothing of rollback, so a `Runner` or a `Playback` can play them too.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Duel {
    pub frame: u64,
    pub score: [u32; 2],
    pub bullets: Timers<Impact>,
    scoreboard: EventReader<Scored>,
}

impl Simulation for Duel {
    type Events = DuelEvents;

    fn tick(&mut self, events: &mut DuelEvents) {
        let (inbox, mut outbox) = events.split();
        // An input may come from a stranger.
        for fire in inbox.read::<Fire>().iter().filter(|fire| fire.player < 2) {
            self.bullets.after(5, Impact { target: 1 - fire.player });
            outbox.send(Sound::Shot);
        }
        for impact in inbox.read::<Impact>() {
            outbox.send(Scored { player: 1 - impact.target });
            outbox.send(Sound::Ouch(impact.target));
        }
        if self.frame.is_multiple_of(10) {
            self.scoreboard.read(&inbox).for_each(|scored| self.score[scored.player] += 1);
        }
        self.bullets.tick(&mut outbox);
        self.frame += 1;
    }
}

/// The inputs of a frame, from whether each player fires.
pub fn shots(fires: impl IntoIterator<Item = bool>) -> impl Iterator<Item = Fire> {
    fires.into_iter().enumerate().filter(|&(_, fires)| fires).map(|(player, _)| Fire { player })
}
