//! A duel for two, with every kind of queue, a reader and timers.

use event_core::prelude::*;
use event_core::{Checksum, CodecError};
use serde::{Deserialize, Serialize};

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(input, capacity = 2)]
pub struct Fire {
    pub player: usize,
}

#[derive(Event, Clone, Serialize, Deserialize)]
struct Impact {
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

/// All that a rollback must restore. A clone of it is a snapshot.
#[derive(Clone, Default)]
pub struct Duel {
    pub frame: u64,
    pub score: [u32; 2],
    pub events: DuelEvents,
    bullets: Timers<Impact>,
    scoreboard: EventReader<Scored>,
}

impl Duel {
    pub fn send_inputs(&mut self, fires: impl Iterator<Item = bool>) {
        self.events.send_batch(
            fires.enumerate().filter(|&(_, fires)| fires).map(|(player, _)| Fire { player }),
        );
    }

    pub fn advance(&mut self) {
        self.bullets.tick(&mut self.events);
        self.events.swap_buffers();

        let (inbox, mut outbox) = self.events.split();
        for fire in inbox.read::<Fire>() {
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
        self.frame += 1;
    }

    pub fn restore(&mut self, snapshot: &Self) {
        self.events.restore(&snapshot.events);
        self.bullets.clone_from(&snapshot.bullets);
        (self.frame, self.score, self.scoreboard) =
            (snapshot.frame, snapshot.score, snapshot.scoreboard);
    }

    /// The mistake that the sync test must catch.
    #[cfg(test)]
    pub fn restore_without_timers(&mut self, snapshot: &Self) {
        let bullets = self.bullets.clone();
        self.restore(snapshot);
        self.bullets = bullets;
    }

    pub fn checksum(&self) -> Result<u64, CodecError> {
        let rest = (self.frame, self.score, &self.bullets, self.scoreboard);
        Ok(Checksum::new().events(&self.events)?.value(&rest)?.finish())
    }
}
