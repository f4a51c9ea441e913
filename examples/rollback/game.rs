//! A duel for two. The rules know nothing of the network, so a `Runner` or a `Playback` can play them too.

use event_core::Simulation;
use event_core::prelude::*;
use serde::{Deserialize, Serialize};

pub const LANES: u8 = 5;
pub const WIDTH: u8 = 40;
const MAX_AMMO: u8 = 9;
const RELOAD_FRAMES: u64 = 90;
/// Where `--desync` gives a fighter a shot that the other peer knows nothing of.
const DESYNC_FRAME: u64 = 100;

/// What a player does in one frame.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Pad {
    #[default]
    Idle,
    Up,
    Down,
    Fire,
}

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(input)]
pub struct Pressed {
    pub player: usize,
    pub pad: Pad,
}

#[derive(Event, Clone, Serialize, Deserialize)]
struct Reloaded {
    player: usize,
}

#[derive(Event, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sound {
    Bang,
    Ouch,
}

events!(pub struct DuelEvents<Pressed, Reloaded, Sound>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Fighter {
    pub lane: u8,
    pub health: u8,
    pub ammo: u8,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Bullet {
    pub owner: usize,
    pub lane: u8,
    /// How far it has flown.
    pub distance: u8,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Duel {
    pub frame: u64,
    pub fighters: [Fighter; 2],
    pub bullets: Vec<Bullet>,
    reloads: Timers<Reloaded>,
    /// The planted bug: a setting of one machine that changes the game.
    #[serde(skip)]
    has_desync: bool,
}

impl Duel {
    pub fn new(has_desync: bool) -> Self {
        let fighters = [1, 3].map(|lane| Fighter { lane, health: 9, ammo: MAX_AMMO });
        Self { frame: 0, fighters, bullets: Vec::new(), reloads: Timers::new(), has_desync }
    }

    pub fn is_over(&self) -> bool {
        self.fighters.iter().any(|fighter| fighter.health == 0)
    }

    fn obey(&mut self, &Pressed { player, pad }: &Pressed, outbox: &mut impl Sends<Sound>) {
        let Some(fighter) = self.fighters.get_mut(player) else { return };
        match pad {
            Pad::Up => fighter.lane = fighter.lane.saturating_sub(1),
            Pad::Down => fighter.lane = (fighter.lane + 1).min(LANES - 1),
            Pad::Fire if fighter.ammo > 0 => {
                fighter.ammo -= 1;
                self.bullets.push(Bullet { owner: player, lane: fighter.lane, distance: 0 });
                self.reloads.after(RELOAD_FRAMES, Reloaded { player });
                outbox.send(Sound::Bang);
            }
            Pad::Fire | Pad::Idle => {}
        }
    }

    fn move_bullets(&mut self, outbox: &mut impl Sends<Sound>) {
        self.bullets.iter_mut().for_each(|bullet| bullet.distance += 1);
        for bullet in self.bullets.extract_if(.., |bullet| bullet.distance == WIDTH - 1) {
            let target = &mut self.fighters[1 - bullet.owner];
            if target.lane == bullet.lane {
                target.health = target.health.saturating_sub(1);
                outbox.send(Sound::Ouch);
            }
        }
    }
}

impl Simulation for Duel {
    type Events = DuelEvents;

    fn tick(&mut self, events: &mut DuelEvents) {
        if self.is_over() {
            return;
        }
        let (inbox, mut outbox) = events.split();
        for reloaded in inbox.read::<Reloaded>() {
            self.fighters[reloaded.player].ammo += 1;
        }
        inbox.read::<Pressed>().iter().for_each(|pressed| self.obey(pressed, &mut outbox));
        self.move_bullets(&mut outbox);
        self.reloads.tick(&mut outbox);
        if self.has_desync && self.frame == DESYNC_FRAME {
            self.fighters[1].ammo += 1;
        }
        self.frame += 1;
    }
}
