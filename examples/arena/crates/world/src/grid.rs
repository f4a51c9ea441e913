//! The floor of the arena.

use serde::{Deserialize, Serialize};

pub const WIDTH: i8 = 25;
pub const HEIGHT: i8 = 19;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cell {
    pub x: i8,
    pub y: i8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];
}

impl Cell {
    pub fn toward(self, direction: Direction) -> Self {
        let Self { x, y } = self;
        match direction {
            Direction::Up => Self { x, y: y - 1 },
            Direction::Down => Self { x, y: y + 1 },
            Direction::Left => Self { x: x - 1, y },
            Direction::Right => Self { x: x + 1, y },
        }
    }

    /// Inside the arena, and not a pillar.
    pub fn is_floor(self) -> bool {
        let is_pillar = self.x % 4 == 2 && self.y % 4 == 3;
        (0..WIDTH).contains(&self.x) && (0..HEIGHT).contains(&self.y) && !is_pillar
    }

    pub fn distance(self, other: Self) -> u8 {
        self.x.abs_diff(other.x) + self.y.abs_diff(other.y)
    }

    /// The floor within `radius` steps, this cell included.
    pub fn around(self, radius: i8) -> impl Iterator<Item = Self> {
        let square = move |y| (self.x - radius..=self.x + radius).map(move |x| Self { x, y });
        let cells = (self.y - radius..=self.y + radius).flat_map(square);
        cells.filter(move |&cell| cell.is_floor() && self.distance(cell) <= radius.unsigned_abs())
    }
}
