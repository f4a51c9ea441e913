//! The ranges that numbers, lengths and letters are drawn from. Which one works is learned for each site.

use fastrand::Rng;

use crate::dice::below;
use crate::shapes::{Number, NumberType};

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// A recent event has it. What is drawn in its name is tiny.
    Borrowed,
    Tiny,
    Digit,
    Byte,
    /// Anywhere up to a little more than the most that had an effect.
    Reach,
    Wide,
    Edge,
}

/// Each with how often it is used before anything is learned.
pub const SOURCES: [(Source, f32); 7] = [
    (Source::Borrowed, 5.0),
    (Source::Tiny, 4.0),
    (Source::Digit, 4.0),
    (Source::Byte, 3.0),
    (Source::Reach, 5.0),
    (Source::Wide, 2.0),
    (Source::Edge, 0.7),
];

impl Source {
    /// Floats are always finite, as those of a mouse or a stick are.
    pub fn number(self, of: NumberType, reach: f64, rng: &mut Rng) -> Number {
        let (least, greatest) = if of.is_float() { (-1 << 32, 1 << 32) } else { of.bounds() };
        let size = match self {
            Self::Borrowed | Self::Tiny => rng.i128(0..4),
            Self::Digit => rng.i128(0..12),
            Self::Byte => {
                let bound = 32 << rng.u32(..4);
                rng.i128(0..=greatest.min(bound - 1))
            }
            Self::Reach => rng.i128(0..=greatest.min((reach * 1.25 + 4.0) as i128)),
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
            Self::Borrowed | Self::Tiny => 4,
            Self::Digit | Self::Byte | Self::Reach => 12,
            Self::Wide | Self::Edge => 300,
        };
        let bound = 1 + below(rng, most);
        below(rng, bound + 1)
    }

    pub fn letter(self, rng: &mut Rng) -> char {
        match self {
            Self::Borrowed | Self::Tiny => rng.lowercase(),
            Self::Digit => rng.digit(10),
            Self::Byte | Self::Reach => rng.char(' '..='~'),
            Self::Wide | Self::Edge => ['\0', '\n', 'a', ' ', 'é', '中', '🎲'][below(rng, 7)],
        }
    }
}
