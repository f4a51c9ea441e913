//! A duel in which every input rolls the one die, so removing any changes all later rolls.

use event_core::{Simulation, prelude::*};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Crashable, Dice, Planted, pick};

#[derive(Event, Clone, Copy, Debug, Serialize, Deserialize)]
#[event(input)]
pub enum Move {
    Strike,
    Dodge,
    Taunt,
    Drink,
    Curse,
    Pray,
}

#[derive(Event, Serialize, Deserialize)]
pub enum News {
    Damage(u32),
    Critical,
    Dodged(bool),
    Rage(u32),
    Cursed,
    Blessed,
}

events!(pub struct Events<Move, News>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Duel {
    dice: Dice,
    is_cursed: bool,
    rage: u32,
}

impl Simulation for Duel {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        let (inbox, mut outbox) = events.split();
        for chosen in inbox.read::<Move>() {
            let roll = self.dice.roll(12);
            outbox.send(match chosen {
                Move::Strike if roll < 3 => {
                    assert!(!self.is_cursed, "a cursed blade has no critical hit");
                    News::Critical
                }
                Move::Strike => News::Damage(roll + self.rage),
                Move::Dodge => News::Dodged(roll < 6),
                Move::Taunt | Move::Drink => {
                    let is_angered = matches!(chosen, Move::Taunt) && roll < 4;
                    self.rage = if is_angered { self.rage + 1 } else { 0 };
                    assert!(self.rage < 9, "the bar of rage is full");
                    News::Rage(self.rage)
                }
                Move::Curse | Move::Pray => {
                    self.is_cursed = matches!(chosen, Move::Curse);
                    if self.is_cursed { News::Cursed } else { News::Blessed }
                }
            });
        }
    }
}

const MOVES: [Move; 6] =
    [Move::Strike, Move::Dodge, Move::Taunt, Move::Drink, Move::Curse, Move::Pray];

impl Planted for Duel {
    type Input = Move;
    const NAME: &str = "one die for all inputs";
    const BUGS: usize = 2;

    fn new(seed: u64) -> Self {
        Self { dice: Dice(seed), is_cursed: false, rage: 0 }
    }

    fn even(rng: &mut Rng) -> Move {
        MOVES[rng.usize(..6)]
    }

    fn by_hand(&self, rng: &mut Rng) -> Vec<Move> {
        vec![MOVES[pick(rng, &[(4, 0), (2, 1), (8, 2), (1, 3), (1, 4), (1, 5)])]]
    }
}

/// The curse and a strike, if the second roll is a critical one.
impl Crashable for Duel {
    const MINIMUM: usize = 2;

    fn minimum(&self) -> usize {
        let mut dice = self.dice.clone();
        std::iter::repeat_with(|| dice.roll(12)).skip(1).take_while(|&roll| roll >= 3).count()
            + Self::MINIMUM
    }

    fn noise(&self, rng: &mut Rng) -> Move {
        MOVES[rng.usize(usize::from(self.is_cursed)..4)]
    }

    fn key(&self, nth: usize, _: &mut Rng) -> Move {
        [Move::Curse, Move::Strike][nth]
    }
}
