//! A candle can be lit once there is a match. Any later input blows it out, and it burns in silence.

use event_core::{Simulation, prelude::*};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Crashable, Planted};

const BURNS_FOR: u32 = 600;

#[derive(Event, Clone, Debug, Serialize, Deserialize)]
#[event(input)]
pub enum Command {
    Walk(i8),
    Jump,
    Wave,
    Search,
    Light,
}

#[derive(Event, Serialize, Deserialize)]
pub enum News {
    Walked(i8),
    Jumped,
    FoundAMatch,
    Lit,
    BlownOut,
}

events!(pub struct Events<Command, News>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Candle {
    x: i8,
    has_match: bool,
    burnt: Option<u32>,
}

impl Simulation for Candle {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        let (inbox, mut outbox) = events.split();
        for command in inbox.read::<Command>() {
            outbox.send_batch(self.burnt.take().map(|_| News::BlownOut));
            match *command {
                Command::Walk(step) => {
                    self.x = (self.x + step.signum()).clamp(-20, 20);
                    outbox.send(News::Walked(self.x));
                }
                Command::Jump => outbox.send(News::Jumped),
                Command::Search if !self.has_match => {
                    self.has_match = true;
                    outbox.send(News::FoundAMatch);
                }
                Command::Light if self.has_match => {
                    self.burnt = Some(0);
                    outbox.send(News::Lit);
                }
                _ => {}
            }
        }
        if let Some(burnt) = &mut self.burnt {
            assert!(*burnt < BURNS_FOR, "the candle has no wax");
            *burnt += 1;
        }
    }
}

impl Planted for Candle {
    type Input = Command;
    const NAME: &str = "a wait of 600 frames";
    const BUGS: usize = 1;
    const EPISODE: u64 = 5000;

    fn new(_: u64) -> Self {
        Self::default()
    }

    fn even(rng: &mut Rng) -> Command {
        use Command::*;
        [Walk(rng.i8(-1..=1)), Jump, Wave, Search, Light][rng.usize(..5)].clone()
    }

    /// It mostly leaves a burning candle alone.
    fn by_hand(&self, rng: &mut Rng) -> Vec<Command> {
        Vec::from_iter((self.burnt.is_none() || rng.u32(..200) == 0).then(|| Self::even(rng)))
    }
}

impl Crashable for Candle {
    const MINIMUM: usize = 2;
    const DELAY: usize = BURNS_FOR as usize;

    fn noise(&self, rng: &mut Rng) -> Command {
        Self::even(rng)
    }

    fn key(&self, nth: usize, _: &mut Rng) -> Command {
        [Command::Search, Command::Light][nth].clone()
    }
}
