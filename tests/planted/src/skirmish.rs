//! A tactics game that refuses most orders in silence. Only the state has the ids and the places of its
//! units, and ending the turn is always legal. The enemy moves within that tick.

use std::collections::BTreeMap;

use event_core::{Simulation, prelude::*};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Dice, Planted, pick};

const RADIUS: i32 = 4;
const SPELLS: [Spell; 4] = [Spell::Shove, Spell::Poison, Spell::Leap, Spell::Heal];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Id(u32);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    x: i32,
    y: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Spell {
    Shove,
    Poison,
    Leap,
    Heal,
}

#[derive(Event, Clone, Copy, Debug, Serialize, Deserialize)]
#[event(input)]
pub enum Order {
    Move { unit: Id, to: Cell },
    Attack { unit: Id, target: Id },
    Cast { unit: Id, spell: Spell, at: Cell },
    EndTurn,
}

#[derive(Event, Serialize, Deserialize)]
pub enum Sound {
    Step,
    Blow,
    Magic(Spell),
    Death,
}

events!(pub struct Events<Order, Sound>);

#[derive(Clone, Serialize, Deserialize)]
struct Unit {
    at: Cell,
    /// An enemy has none.
    spell: Option<Spell>,
    health: u8,
    actions: u8,
    is_poisoned: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Skirmish {
    units: BTreeMap<Id, Unit>,
    dice: Dice,
}

impl Cell {
    fn distance(self, other: Self) -> u32 {
        self.x.abs_diff(other.x).max(self.y.abs_diff(other.y))
    }

    fn toward(self, other: Self) -> Self {
        Self { x: self.x + (other.x - self.x).signum(), y: self.y + (other.y - self.y).signum() }
    }

    fn near(self, reach: i32, rng: &mut Rng) -> Self {
        Self { x: self.x + rng.i32(-reach..=reach), y: self.y + rng.i32(-reach..=reach) }
    }
}

const CENTRE: Cell = Cell { x: 0, y: 0 };

impl Skirmish {
    fn unit_at(&self, cell: Cell) -> Option<Id> {
        self.units.iter().find(|(_, unit)| unit.at == cell).map(|(&id, _)| id)
    }

    fn is_free(&self, cell: Cell) -> bool {
        cell.distance(CENTRE) <= RADIUS.unsigned_abs() && self.unit_at(cell).is_none()
    }

    fn unit(&mut self, id: Id) -> &mut Unit {
        self.units.get_mut(&id).expect("the order was checked")
    }

    fn obey(&mut self, order: Order) -> Sound {
        let (unit, sound) = match order {
            Order::Move { unit, to } | Order::Cast { unit, spell: Spell::Leap, at: to } => {
                self.unit(unit).at = to;
                (unit, Sound::Step)
            }
            Order::Attack { unit, target } => {
                self.unit(target).health -= u8::from(self.dice.roll(3) > 0);
                (unit, Sound::Blow)
            }
            Order::Cast { unit, spell, at } => {
                self.cast(unit, spell, self.unit_at(at).expect("the order was checked"));
                (unit, Sound::Magic(spell))
            }
            Order::EndTurn => return self.play_enemy(),
        };
        self.unit(unit).actions -= 1;
        sound
    }

    fn cast(&mut self, caster: Id, spell: Spell, target: Id) {
        let (from, at) = (self.units[&caster].at, self.units[&target].at);
        let behind = Cell { x: 2 * at.x - from.x, y: 2 * at.y - from.y };
        match spell {
            Spell::Shove if self.is_free(behind) => self.unit(target).at = behind,
            Spell::Shove => {
                let is_poisoned = |id| self.units[&id].is_poisoned;
                let both = is_poisoned(target) && self.unit_at(behind).is_some_and(is_poisoned);
                assert!(!both, "the poison spreads without end");
            }
            Spell::Poison => self.unit(target).is_poisoned = true,
            Spell::Heal | Spell::Leap => self.unit(target).health = 3,
        }
    }

    fn play_enemy(&mut self) -> Sound {
        for (id, Unit { at, spell, .. }) in self.units.clone() {
            self.unit(id).actions = 2;
            let heroes = self.units.iter().filter(|(_, it)| spell.is_none() && it.spell.is_some());
            let nearest = heroes.min_by_key(|(_, hero)| hero.at.distance(at));
            let Some((&hero, &Unit { at: goal, health, .. })) = nearest else { continue };
            if at.distance(goal) == 1 {
                self.unit(hero).health = health.saturating_sub(u8::from(self.dice.roll(2) > 0));
            } else if self.is_free(at.toward(goal)) {
                self.unit(id).at = at.toward(goal);
            }
        }
        Sound::Step
    }
}

impl Simulation for Skirmish {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        let (inbox, mut outbox) = events.split();
        for order in inbox.read::<Order>() {
            if self.allows(order) {
                outbox.send(self.obey(*order));
                let before = self.units.len();
                self.units.retain(|_, unit| unit.health > 0);
                outbox.send_batch((self.units.len()..before).map(|_| Sound::Death));
            }
        }
    }
}

impl Planted for Skirmish {
    type Input = Order;
    const NAME: &str = "tactics, with a rule check";
    const BUGS: usize = 1;
    const HAS_RULE: bool = true;

    fn new(seed: u64) -> Self {
        let (mut dice, mut units) = (Dice(seed), BTreeMap::new());
        for (nth, y) in (0..9).zip([-3, -1, 1, 3, -4, -2, 0, 2, 4]) {
            let spell = SPELLS.get(nth).copied();
            let at = Cell { x: if spell.is_some() { -RADIUS } else { RADIUS }, y };
            let unit = Unit { at, spell, health: 3, actions: 2, is_poisoned: false };
            units.insert(Id(1000 * nth as u32 + dice.roll(1000)), unit);
        }
        Self { units, dice }
    }

    fn allows(&self, order: &Order) -> bool {
        let ready = |id| self.units.get(&id).filter(|it| it.spell.is_some() && it.actions > 0);
        let reaches = |id, cell, reach| ready(id).is_some_and(|it| it.at.distance(cell) <= reach);
        let is_enemy = |id: Id| self.units.get(&id).is_some_and(|it| it.spell.is_none());
        !self.is_over()
            && match *order {
                Order::Move { unit, to } => reaches(unit, to, 2) && self.is_free(to),
                Order::Attack { unit, target } => {
                    is_enemy(target) && reaches(unit, self.units[&target].at, 1)
                }
                Order::Cast { unit, spell, at } => {
                    let target = self.unit_at(at);
                    ready(unit).is_some_and(|it| it.spell == Some(spell))
                        && match spell {
                            Spell::Shove => reaches(unit, at, 1) && target.is_some_and(is_enemy),
                            Spell::Poison => reaches(unit, at, 2) && target.is_some_and(is_enemy),
                            Spell::Leap => reaches(unit, at, 3) && self.is_free(at),
                            Spell::Heal => {
                                reaches(unit, at, 1) && target.is_some_and(|it| !is_enemy(it))
                            }
                        }
                }
                Order::EndTurn => true,
            }
    }

    fn even(rng: &mut Rng) -> Order {
        let (unit, target) = (Id(rng.u32(..9000)), Id(rng.u32(..9000)));
        let (at, spell) = (CENTRE.near(RADIUS, rng), SPELLS[rng.usize(..4)]);
        let (step, attack) = (Order::Move { unit, to: at }, Order::Attack { unit, target });
        [step, attack, Order::Cast { unit, spell, at }, Order::EndTurn][rng.usize(..4)]
    }

    /// It draws orders for living units until one is legal, and ends the turn if it finds none.
    fn by_hand(&self, rng: &mut Rng) -> Vec<Order> {
        let draw = || {
            let (&unit, Unit { at, spell, .. }) = rng.choice(&self.units)?;
            let (at, target) = (at.near(2, rng), *rng.choice(self.units.keys())?);
            let cast = Order::Cast { unit, spell: spell.unwrap_or(Spell::Heal), at };
            let (step, attack) = (Order::Move { unit, to: at }, Order::Attack { unit, target });
            Some(pick(rng, &[(1, step), (4, attack), (8, cast)]))
        };
        let legal = std::iter::from_fn(draw).take(100).find(|order| self.allows(order));
        vec![legal.unwrap_or(Order::EndTurn)]
    }

    fn is_over(&self) -> bool {
        let heroes = self.units.values().filter(|unit| unit.spell.is_some()).count();
        heroes == 0 || heroes == self.units.len()
    }
}
