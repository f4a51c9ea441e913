//! A lock of eight digits, which the seed sets. A wrong digit starts it over.

use event_core::{Simulation, prelude::*};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Crashable, Dice, Planted, pick};

#[derive(Event, Clone, Debug, Serialize, Deserialize)]
#[event(input)]
pub enum Command {
    Knock,
    Look,
    Press(u8),
}

#[derive(Event, Serialize, Deserialize)]
pub enum Sound {
    Knock,
    Tumbler(u8),
    Buzz,
}

events!(pub struct Events<Command, Sound>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Lock {
    code: [u8; 8],
    open: usize,
}

impl Simulation for Lock {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        let (inbox, mut outbox) = events.split();
        for command in inbox.read::<Command>() {
            match *command {
                Command::Knock => outbox.send(Sound::Knock),
                Command::Look => {}
                Command::Press(digit) if digit == self.code[self.open] => {
                    self.open += 1;
                    assert!(self.open < 8, "there is no room behind the door");
                    outbox.send(Sound::Tumbler(self.open as u8));
                }
                Command::Press(_) => {
                    self.open = 0;
                    outbox.send(Sound::Buzz);
                }
            }
        }
    }
}

impl Planted for Lock {
    type Input = Command;
    const NAME: &str = "a lock of eight digits";
    const BUGS: usize = 1;

    fn new(seed: u64) -> Self {
        let mut dice = Dice(seed);
        Self { code: [(); 8].map(|()| dice.roll(10) as u8), open: 0 }
    }

    fn even(rng: &mut Rng) -> Command {
        let digit = rng.u8(..10);
        pick(rng, &[(1, Command::Knock), (1, Command::Look), (1, Command::Press(digit))])
    }

    fn by_hand(&self, rng: &mut Rng) -> Vec<Command> {
        let digit = rng.u8(..10);
        vec![pick(rng, &[(1, Command::Knock), (1, Command::Look), (18, Command::Press(digit))])]
    }
}

impl Crashable for Lock {
    const MINIMUM: usize = 8;

    fn noise(&self, rng: &mut Rng) -> Command {
        let wrong = Command::Press((self.code[0] + rng.u8(1..10)) % 10);
        pick(rng, &[(1, Command::Knock), (1, Command::Look), (u32::from(self.open == 0), wrong)])
    }

    fn key(&self, nth: usize, _: &mut Rng) -> Command {
        Command::Press(self.code[nth])
    }
}
