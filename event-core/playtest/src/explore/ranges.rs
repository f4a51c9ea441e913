//! The ranges that numbers, lengths and letters are drawn from, when they are not taken from the game.

use fastrand::Rng;

use crate::dice::below;
use crate::shapes::{Number, Site};

#[derive(Clone, Copy, PartialEq)]
pub enum Range {
    Tiny,
    Digit,
    Byte,
    Wide,
    Edge,
}

/// Each with how often it is used before anything is learned.
pub const RANGES: [(Range, f32); 5] = [
    (Range::Tiny, 4.0),
    (Range::Digit, 4.0),
    (Range::Byte, 3.0),
    (Range::Wide, 2.0),
    (Range::Edge, 0.7),
];

impl Range {
    /// Generated floats are never NaN or infinite, like those from a mouse or a stick.
    pub fn number(self, of: &Site, rng: &mut Rng) -> Number {
        let (least, greatest) =
            of.bounds().filter(|_| !of.is_float()).unwrap_or((-1 << 32, 1 << 32));
        let size = match self {
            Self::Tiny => rng.i128(0..4),
            Self::Digit => rng.i128(0..12),
            Self::Byte => {
                let bound = 32 << rng.u32(..4);
                rng.i128(0..=greatest.min(bound - 1))
            }
            // Each magnitude is as likely as any other, but those of games' numbers come more often.
            Self::Wide => {
                let bits = if rng.bool() { greatest.ilog2().min(15) } else { greatest.ilog2() };
                let top = 1 << rng.u32(..=bits);
                top + rng.i128(0..top)
            }
            Self::Edge => {
                let power = 1 << rng.u32(..=greatest.ilog2());
                let round = 10_i128.pow(rng.u32(..=greatest.ilog10()));
                let edges =
                    [least, least + 1, greatest - 1, greatest, greatest, power, power - 1, round];
                return Number::Whole(edges[below(rng, edges.len())]);
            }
        };
        let whole = if least < 0 && rng.u8(..5) < 2 { -size } else { size };
        if of.is_float() && rng.bool() {
            // With the tiny ones, that covers the range of a stick.
            return Number::Float((whole as f64 + rng.f64() - 0.5) / 2.0);
        }
        Number::Whole(whole)
    }

    pub fn len(self, rng: &mut Rng) -> usize {
        let most = match self {
            Self::Tiny => return 1,
            Self::Digit => 4,
            Self::Byte => 12,
            Self::Wide | Self::Edge => 300,
        };
        let bound = 1 + below(rng, most);
        below(rng, bound + 1)
    }

    /// Some letters or bytes.
    pub fn some<T>(self, rng: &mut Rng, item: fn(Self, &mut Rng) -> T) -> Vec<T> {
        (0..self.len(rng)).map(|_| item(self, rng)).collect()
    }

    pub fn letter(self, rng: &mut Rng) -> char {
        match self {
            Self::Tiny => rng.lowercase(),
            Self::Digit => rng.digit(10),
            Self::Byte => rng.char(' '..='~'),
            Self::Wide | Self::Edge => ['\0', '\n', 'a', ' ', 'é', '中', '🎲'][below(rng, 7)],
        }
    }
}

/// The next cell, one too many, or a little more than last time.
pub fn beside(number: Number, rng: &mut Rng) -> Number {
    let reach = if rng.bool() { 1.0 } else { (number.as_float().abs() / 3.0).max(3.0) };
    let step = ((2.0 * reach + 1.0) * (rng.f64() - 0.5)).round();
    match number {
        Number::Whole(whole) => Number::Whole(whole.saturating_add(step as i128)),
        Number::Float(float) => Number::Float(float + step),
    }
}
