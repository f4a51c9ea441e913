//! Numbers of any of Rust's types, and their bytes.

use event_core::tools::Shape;
use serde::{Deserialize, Serialize};

/// The most bytes that postcard takes for a scalar, which is a `u128`.
const MAX_SCALAR_LEN: usize = 19;

/// A `u128` that does not fit counts as the largest `i128`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Whole(i128),
    Float(f64),
}

impl Number {
    #[inline]
    pub fn as_float(self) -> f64 {
        match self {
            // Converting 128 bits is a call, and several times slower.
            Self::Whole(whole) => {
                i64::try_from(whole).map_or_else(|_| whole as f64, |it| it as f64)
            }
            Self::Float(float) => float,
        }
    }

    pub fn as_whole(self) -> i128 {
        match self {
            Self::Whole(whole) => whole,
            Self::Float(float) => float as i128,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NumberType {
    /// With its bits.
    Unsigned(u32),
    Signed(u32),
    F32,
    F64,
}

impl NumberType {
    pub fn of(shape: &Shape) -> Option<Self> {
        Some(match shape {
            Shape::U8 => Self::Unsigned(8),
            Shape::U16 => Self::Unsigned(16),
            Shape::U32 => Self::Unsigned(32),
            Shape::U64 => Self::Unsigned(64),
            Shape::U128 => Self::Unsigned(128),
            Shape::I8 => Self::Signed(8),
            Shape::I16 => Self::Signed(16),
            Shape::I32 => Self::Signed(32),
            Shape::I64 => Self::Signed(64),
            Shape::I128 => Self::Signed(128),
            Shape::F32 => Self::F32,
            Shape::F64 => Self::F64,
            _ => return None,
        })
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Its least and its greatest whole number, as far as an `i128` goes.
    pub fn bounds(self) -> (i128, i128) {
        match self {
            Self::Unsigned(bits) => (0, i128::MAX >> 127_u32.saturating_sub(bits)),
            Self::Signed(bits) => (i128::MIN >> (128 - bits), i128::MAX >> (128 - bits)),
            Self::F32 | Self::F64 => (i128::MIN, i128::MAX),
        }
    }

    /// Postcard writes all integers of one sign alike, but for those of 8 bits.
    #[inline(always)]
    pub fn take(self, bytes: &mut &[u8]) -> Option<Number> {
        Some(match self {
            Self::Unsigned(8) => Number::Whole(take::<u8>(bytes)?.into()),
            Self::Unsigned(..=64) => Number::Whole(take::<u64>(bytes)?.into()),
            Self::Unsigned(_) => {
                Number::Whole(take::<u128>(bytes)?.try_into().unwrap_or(i128::MAX))
            }
            Self::Signed(8) => Number::Whole(take::<i8>(bytes)?.into()),
            Self::Signed(..=64) => Number::Whole(take::<i64>(bytes)?.into()),
            Self::Signed(_) => Number::Whole(take(bytes)?),
            Self::F32 => Number::Float(take::<f32>(bytes)?.into()),
            Self::F64 => Number::Float(take(bytes)?),
        })
    }

    /// Writes the nearest value that this type has.
    pub fn put(self, number: Number, bytes: &mut Vec<u8>) {
        let (least, greatest) = self.bounds();
        let whole = number.as_whole().clamp(least, greatest);
        match self {
            Self::Unsigned(8) | Self::Signed(8) => bytes.push(whole as u8),
            Self::Unsigned(_) => put(whole as u128, bytes),
            Self::Signed(_) => put(whole, bytes),
            Self::F32 => put((number.as_float() as f32).clamp(f32::MIN, f32::MAX), bytes),
            Self::F64 => put(number.as_float(), bytes),
        }
    }
}

#[inline(always)]
pub fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Option<T> {
    let value;
    (value, *bytes) = postcard::take_from_bytes(bytes).ok()?;
    Some(value)
}

/// Appends a number, a `bool`, a `char`, a length or the place of a variant.
pub fn put(scalar: impl Serialize, bytes: &mut Vec<u8>) {
    let mut buffer = [0; MAX_SCALAR_LEN];
    bytes.extend_from_slice(postcard::to_slice(&scalar, &mut buffer).expect("any scalar fits"));
}
