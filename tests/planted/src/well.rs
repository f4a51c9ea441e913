//! Falling blocks, in a small well. Random play fills it within a few dozen pieces, and then the game is
//! over, though its clock runs on. Only the state counts the rows that were cleared.

use event_core::{Simulation, prelude::*};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Dice, Planted};

const WIDTH: usize = 8;
const HEIGHT: usize = 10;
const KEYS: [Key; 5] = [Key::Left, Key::Right, Key::Turn, Key::Drop, Key::Hint];
/// The cells of each piece, as columns and rows from its lower left corner.
const PIECES: [[(usize, usize); 3]; 6] = [
    [(0, 0), (1, 0), (2, 0)],
    [(0, 0), (0, 1), (0, 2)],
    [(0, 0), (1, 0), (0, 1)],
    [(0, 0), (0, 1), (1, 1)],
    [(1, 0), (0, 1), (1, 1)],
    [(0, 0), (1, 0), (1, 1)],
];
const TURNED: [usize; 6] = [1, 0, 3, 4, 5, 2];
const LEVELS: u32 = 12;

#[derive(Event, Clone, Copy, Debug, Serialize, Deserialize)]
#[event(input)]
pub enum Key {
    Left,
    Right,
    Turn,
    Drop,
    Hint,
}

#[derive(Event, Serialize, Deserialize)]
pub struct Landed;

events!(pub struct Events<Key, Landed>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Well {
    /// The lowest comes first.
    rows: Vec<[bool; WIDTH]>,
    piece: usize,
    column: usize,
    cleared: u32,
    clock: u64,
    dice: Dice,
}

impl Well {
    fn cells(&self, row: usize) -> [(usize, usize); 3] {
        PIECES[self.piece].map(|(x, y)| (self.column + x, row + y))
    }

    fn landing_row(&self) -> usize {
        let is_taken = |&(x, y): &(usize, usize)| self.rows.get(y).is_some_and(|row| row[x]);
        let is_blocked = |&row: &usize| self.cells(row).iter().any(is_taken);
        (0..self.rows.len()).rfind(is_blocked).map_or(0, |row| row + 1)
    }

    fn press(&mut self, key: Key) {
        match key {
            Key::Left => self.column = self.column.saturating_sub(1),
            Key::Right => self.column += 1,
            Key::Turn => self.piece = TURNED[self.piece],
            Key::Drop => self.land(),
            Key::Hint => {}
        }
        let width = PIECES[self.piece].iter().fold(0, |width, &(x, _)| width.max(x + 1));
        self.column = self.column.min(WIDTH - width);
    }

    fn land(&mut self) {
        for (x, y) in self.cells(self.landing_row()) {
            self.rows.resize(self.rows.len().max(y + 1), [false; WIDTH]);
            self.rows[y][x] = true;
        }
        let before = self.rows.len();
        self.rows.retain(|row| row.contains(&false));
        self.cleared += (before - self.rows.len()) as u32;
        assert!(self.cleared < LEVELS, "the next level has no speed");
        (self.piece, self.column) = (self.dice.roll(6) as usize, 3);
    }
}

impl Simulation for Well {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        let (inbox, mut outbox) = events.split();
        self.clock += 1;
        for &key in inbox.read::<Key>() {
            if !self.is_over() {
                self.press(key);
                outbox.send_batch(matches!(key, Key::Drop).then_some(Landed));
            }
        }
    }
}

impl Planted for Well {
    type Input = Key;
    const NAME: &str = "falling blocks, soon lost";
    const BUGS: usize = 1;

    fn new(seed: u64) -> Self {
        Self { rows: Vec::new(), piece: 0, column: 3, cleared: 0, clock: 0, dice: Dice(seed) }
    }

    fn even(rng: &mut Rng) -> Key {
        KEYS[rng.usize(..KEYS.len())]
    }

    /// It moves at random, and is the likelier to drop a piece the lower that would land.
    fn by_hand(&self, rng: &mut Rng) -> Vec<Key> {
        let drops = rng.usize(..2 + 8 * self.landing_row().pow(2)) == 0;
        vec![if drops { Key::Drop } else { KEYS[rng.usize(..3)] }]
    }

    fn is_over(&self) -> bool {
        self.rows.len() > HEIGHT
    }
}
