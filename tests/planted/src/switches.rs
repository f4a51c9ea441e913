//! A machine with six switches. It starts only with three of them on and the others off, and a second
//! start in the same frame finds its fuel gone.

use event_core::{Simulation, prelude::*};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Crashable, Planted, pick};

const RUNNING: u8 = 0b10_1001;

#[derive(Event, Clone, Debug, Serialize, Deserialize)]
#[event(input)]
pub enum Command {
    Flip(u8),
    Refuel,
    Start,
}

#[derive(Event, Serialize, Deserialize)]
pub enum News {
    Flipped { switch: u8, is_on: bool },
    Fuelled,
    Sputtered,
}

events!(pub struct Events<Command, News>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Switches {
    on: u8,
    has_fuel: bool,
}

impl Simulation for Switches {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        let (had_fuel, (inbox, mut outbox)) = (self.has_fuel, events.split());
        for command in inbox.read::<Command>() {
            match *command {
                Command::Flip(switch @ ..6) => {
                    self.on ^= 1 << switch;
                    outbox.send(News::Flipped { switch, is_on: self.on >> switch & 1 == 1 });
                }
                Command::Flip(_) => {}
                Command::Refuel => {
                    self.has_fuel = true;
                    outbox.send(News::Fuelled);
                }
                Command::Start => {
                    assert!(self.on != RUNNING, "the machine has no running state");
                    assert!(
                        !had_fuel || std::mem::take(&mut self.has_fuel),
                        "the fuel was burnt twice"
                    );
                    outbox.send(News::Sputtered);
                }
            }
        }
    }
}

impl Planted for Switches {
    type Input = Command;
    const NAME: &str = "switches, and two inputs at once";
    const BUGS: usize = 2;

    fn new(_: u64) -> Self {
        Self::default()
    }

    fn even(rng: &mut Rng) -> Command {
        [Command::Flip(rng.u8(..6)), Command::Refuel, Command::Start][rng.usize(..3)].clone()
    }

    fn by_hand(&self, rng: &mut Rng) -> Vec<Command> {
        Vec::from_iter((0..pick(rng, &[(9, 1), (1, 2)])).map(|_| Self::even(rng)))
    }
}

/// Nearly all the flips cancel in pairs.
impl Crashable for Switches {
    const MINIMUM: usize = 4;
    const KEYS: usize = 1;

    fn noise(&self, rng: &mut Rng) -> Command {
        let switch = rng.u8(..6);
        pick(rng, &[(1, Command::Refuel), (3, Command::Flip(switch))])
    }

    fn key(&self, _: usize, _: &mut Rng) -> Command {
        Command::Start
    }
}
