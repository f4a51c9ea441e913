//! Monsters have random ids. One can be tamed, and is then called by a whistle.

use event_core::{Simulation, prelude::*};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Crashable, Dice, Planted, pick};

#[derive(Event, Clone, Debug, Serialize, Deserialize)]
#[event(input)]
pub enum Command {
    Summon,
    Hit { target: u32, power: u8 },
    Tame(u32),
    Banish(u32),
    Merge(u32, u32),
    Whistle,
}

#[derive(Event, Serialize, Deserialize)]
pub struct Appeared {
    id: u32,
    health: u8,
}
#[derive(Event, Serialize, Deserialize)]
pub enum News {
    Hurt { id: u32, health: u8 },
    Tamed(u32),
    Gone(u32),
    Merged(u32),
    Came,
}

events!(pub struct Events<Command, Appeared, News>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Pets {
    dice: Dice,
    monsters: Vec<(u32, u8)>,
    pet: Option<u32>,
}

impl Pets {
    fn find(&self, id: u32) -> Option<usize> {
        self.monsters.iter().position(|monster| monster.0 == id)
    }

    fn any_id(&self, rng: &mut Rng) -> u32 {
        rng.choice(&self.monsters).map_or(0, |monster| monster.0)
    }

    fn obey(&mut self, command: &Command, outbox: &mut Outbox<'_, Events>) -> Option<()> {
        match *command {
            Command::Summon if self.monsters.len() < 12 => {
                let (id, health) = (self.dice.roll(u32::MAX), 200);
                self.monsters.push((id, health));
                outbox.send(Appeared { id, health });
            }
            Command::Summon => {}
            Command::Hit { target: id, power } => {
                let place = self.find(id)?;
                let health = self.monsters[place].1.saturating_sub(power).max(1);
                self.monsters[place].1 = health;
                outbox.send(News::Hurt { id, health });
            }
            Command::Tame(id) => {
                self.pet = self.find(id).map(|_| id).or(self.pet);
                outbox.send_batch(self.find(id).map(|_| News::Tamed(id)));
            }
            Command::Banish(id) => {
                self.monsters.remove(self.find(id)?);
                outbox.send(News::Gone(id));
            }
            Command::Merge(kept, other) => {
                self.find(kept)?;
                let (_, health) = self.monsters.remove(self.find(other)?);
                self.pet.take_if(|pet| *pet == other);
                let place = self.find(kept).expect("a monster was merged with itself");
                self.monsters[place].1 = health.max(self.monsters[place].1);
                outbox.send(News::Merged(kept));
            }
            Command::Whistle => {
                self.find(self.pet?).expect("the pet was banished");
                outbox.send(News::Came);
            }
        }
        None
    }
}

impl Simulation for Pets {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        let (inbox, mut outbox) = events.split();
        inbox.read::<Command>().iter().for_each(|command| _ = self.obey(command, &mut outbox));
    }
}

fn commands([one, other]: [u32; 2], power: u8) -> [Command; 6] {
    use Command::*;
    [Summon, Hit { target: one, power }, Banish(one), Tame(one), Merge(one, other), Whistle]
}

impl Planted for Pets {
    type Input = Command;
    const NAME: &str = "pets with random ids";
    const BUGS: usize = 2;

    fn new(seed: u64) -> Self {
        Self { dice: Dice(seed), monsters: Vec::new(), pet: None }
    }

    fn even(rng: &mut Rng) -> Command {
        commands([rng.u32(..), rng.u32(..)], rng.u8(..))[rng.usize(..6)].clone()
    }

    fn by_hand(&self, rng: &mut Rng) -> Vec<Command> {
        let commands = commands([self.any_id(rng), self.any_id(rng)], rng.u8(..));
        vec![commands[pick(rng, &[(4, 0), (3, 1), (2, 2), (2, 3), (1, 4), (2, 5)])].clone()]
    }
}

impl Crashable for Pets {
    const MINIMUM: usize = 4;
    const KEYS: usize = 3;

    fn noise(&self, rng: &mut Rng) -> Command {
        let id = Some(self.any_id(rng)).filter(|&id| Some(id) != self.pet).unwrap_or(0);
        commands([id, 0], rng.u8(..))[pick(rng, &[(3, 0), (4, 1), (2, 2)])].clone()
    }

    fn key(&self, nth: usize, rng: &mut Rng) -> Command {
        [Command::Tame(self.any_id(rng)), Command::Banish(self.pet.unwrap_or(0)), Command::Whistle]
            [nth]
            .clone()
    }
}
