//! What can count as new in the events that a tick sent.

use fastrand::Rng;

use crate::shapes::Shapes;

/// A record counts once it is beaten by a sixteenth of a power of two. So up to 32, each whole number does.
const LEVEL_BITS: u32 = 4;

/// Something that a run came across.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sign {
    /// A site, or one of a kind's measures.
    pub gauge: usize,
    pub aspect: Aspect,
    pub level: i32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Aspect {
    /// A type or a variant was sent.
    Seen,
    /// A number had this sign and magnitude.
    Size,
    /// A number was the highest of its run so far. That of the number's negative is `Low`.
    High,
    Low,
    /// The small numbers of an event came together, as a position does.
    Cell,
    /// A point of real play.
    Landmark,
}

/// What is measured of each kind, beside the numbers in its events.
#[derive(Clone, Copy)]
pub enum Measure {
    /// How many one tick sent.
    Burst,
    /// How many the game has sent, which stands for counters that no event shows.
    Tally,
    /// In how many ticks in a row.
    Streak,
}

pub const MEASURES: usize = 3;

pub fn gauges(shapes: &Shapes) -> usize {
    shapes.sites.len() + shapes.kinds.len() * MEASURES
}

impl Sign {
    pub fn landmark(rng: &mut Rng) -> Self {
        Self { gauge: 0, aspect: Aspect::Landmark, level: rng.i32(..) }
    }
}

/// It rises with the number. What is nearly 0 counts as 0, or a speed that decays would be new for ever.
#[inline]
pub fn level(number: f64) -> i16 {
    const LEAST: f64 = 1.0 / 16.0;
    let bits = |number: f64| (number.to_bits() >> (f64::MANTISSA_DIGITS - 1 - LEVEL_BITS)) as i32;
    let level = bits(number.abs().max(LEAST).min(u64::MAX as f64)) - bits(LEAST);
    (if number < 0.0 { -level } else { level }) as i16
}

/// Below 128: each whole number up to 16, and then each power of two, for either sign.
#[inline]
pub fn size(number: f64) -> u32 {
    const NEGATIVE: u32 = 64;
    let size = match number.abs() {
        0.0 => return 0,
        small @ ..16.0 => (small as u32).max(1),
        large @ 16.0.. => (12 + (large.to_bits() >> (f64::MANTISSA_DIGITS - 1)) as u32 + 1
            - f64::MAX_EXP as u32)
            .min(NEGATIVE - 1),
        _nan => return NEGATIVE,
    };
    if number < 0.0 { NEGATIVE + size } else { size }
}

/// The numbers of one event, if they are few and small.
#[derive(Default)]
pub struct Cell {
    packed: i32,
    numbers: u32,
}

impl Cell {
    #[inline]
    pub fn add(&mut self, number: f64) {
        self.packed = self.packed << 8 | i32::from(number as i8 as u8);
        self.numbers = self.numbers.saturating_add(if number.abs() < 128.0 { 1 } else { u32::MAX });
    }

    pub fn level(&self) -> Option<i32> {
        (2..=4).contains(&self.numbers).then_some(self.packed)
    }
}
