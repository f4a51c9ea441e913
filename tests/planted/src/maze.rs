//! A maze of one winding path, with pits beside it that lead back to the start.

use event_core::{Simulation, prelude::*};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Planted, pick};

const MAP: [&[u8; 13]; 9] = [
    b"@..#.....#..!",
    b"o#.#.o#o.#.#o",
    b"...#...#.#...",
    b".o####.#.###.",
    b".#...#.#...#.",
    b".#.o.#.#o#.#.",
    b".#.#...#...#.",
    b".#.#####.o##.",
    b"...o####.....",
];

#[derive(Event, Clone, Copy, Debug, Serialize, Deserialize)]
#[event(input)]
pub enum Walk {
    North,
    East,
    South,
    West,
}

#[derive(Event, Serialize, Deserialize)]
pub enum News {
    Moved { x: u8, y: u8 },
    Bumped,
    Fell,
}

events!(pub struct Events<Walk, News>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Maze {
    at: (u8, u8),
}

const WALKS: [Walk; 4] = [Walk::North, Walk::East, Walk::South, Walk::West];

impl Maze {
    fn toward(&self, walk: Walk) -> ((u8, u8), u8) {
        let (dx, dy) = [(0, -1), (1, 0), (0, 1), (-1, 0)][walk as usize];
        let (x, y) = (self.at.0.wrapping_add_signed(dx), self.at.1.wrapping_add_signed(dy));
        (
            (x, y),
            MAP.get(usize::from(y))
                .and_then(|row| row.get(usize::from(x)))
                .copied()
                .unwrap_or(b'#'),
        )
    }
}

impl Simulation for Maze {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        let (inbox, mut outbox) = events.split();
        for &walk in inbox.read::<Walk>() {
            let news;
            (self.at, news) = match self.toward(walk) {
                (_, b'#') => (self.at, News::Bumped),
                (_, b'o') => ((0, 0), News::Fell),
                (_, b'!') => panic!("the exit leads nowhere"),
                ((x, y), _) => ((x, y), News::Moved { x, y }),
            };
            outbox.send(news);
        }
    }
}

impl Planted for Maze {
    type Input = Walk;
    const NAME: &str = "a maze with pits";
    const BUGS: usize = 1;
    const EPISODE: u64 = 100_000;

    fn new(_: u64) -> Self {
        Self::default()
    }

    fn even(rng: &mut Rng) -> Walk {
        WALKS[rng.usize(..4)]
    }

    /// It sees walls and pits, and seldom walks into one.
    fn by_hand(&self, rng: &mut Rng) -> Vec<Walk> {
        let weight = |walk| match self.toward(walk).1 {
            b'#' => 20,
            b'o' => 1,
            _ => 500,
        };
        vec![pick(rng, &WALKS.map(|walk| (weight(walk), walk)))]
    }
}
