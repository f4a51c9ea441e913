//! Generates random numbers, lengths and characters, for the parts of an input that are not copied from the
//! game.

use fastrand::Rng;

use crate::dice::below;
use crate::shapes::{Number, Site};

/// A distribution of random values. The variants describe its numbers; lengths and characters vary in a
/// similar way.
#[derive(Clone, Copy, PartialEq)]
pub enum Range {
    /// Numbers whose magnitude is below 4.
    Tiny,
    /// Numbers whose magnitude is below 12.
    Digit,
    /// Numbers whose magnitude is below a limit that is picked at random: 32, 64, 128 or 256.
    Byte,
    /// Numbers of any magnitude.
    Wide,
    /// A boundary case: a limit of the type, a power of two or one less, or a power of ten.
    Edge,
}

/// Each range, with its initial weight. The search then scales the weights by how well each range works.
pub const RANGES: [(Range, f32); 5] = [
    (Range::Tiny, 4.0),
    (Range::Digit, 4.0),
    (Range::Byte, 3.0),
    (Range::Wide, 2.0),
    (Range::Edge, 0.7),
];

impl Range {
    /// Generates a number for the field `of`. Floats are never NaN or infinite, since a real mouse or stick
    /// does not produce such values.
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
            // Pick the number of bits first, so that every magnitude is equally likely. Half the time, stay
            // within 16 bits, as most numbers in games do.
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
            // Add a fraction and halve the result. For tiny numbers, this covers a gamepad stick's range of
            // -1 to 1.
            return Number::Float((whole as f64 + rng.f64() - 0.5) / 2.0);
        }
        Number::Whole(whole)
    }

    /// Generates the length of a list or a string.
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

    /// Generates a list of random length, and calls `item` for each element. It is used for strings and
    /// byte strings.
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

/// Returns a random number near `number`: within 1 of it, or within about a third of its size. This finds
/// the neighboring cell, an off-by-one error, or a slightly larger amount than last time.
pub fn beside(number: Number, rng: &mut Rng) -> Number {
    let reach = if rng.bool() { 1.0 } else { (number.as_float().abs() / 3.0).max(3.0) };
    let step = ((2.0 * reach + 1.0) * (rng.f64() - 0.5)).round();
    match number {
        Number::Whole(whole) => Number::Whole(whole.saturating_add(step as i128)),
        Number::Float(float) => Number::Float(float + step),
    }
}
