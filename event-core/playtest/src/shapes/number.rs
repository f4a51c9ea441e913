//! Numbers of any of Rust's types, and their bytes.

use event_core::tools::Shape;
use serde::Serialize;

use super::layout::Site;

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
            Self::Whole(wide) => i64::try_from(wide).map_or_else(|_| wide as f64, |it| it as f64),
            Self::Float(float) => float,
        }
    }
}

impl Site {
    pub fn is_float(&self) -> bool {
        matches!(self.shape, Shape::F32 | Shape::F64)
    }

    /// If it holds a number, the least and the greatest whole one, as far as an `i128` goes.
    pub fn bounds(&self) -> Option<(i128, i128)> {
        let signed = |bits: u32| (i128::MIN >> (128 - bits), i128::MAX >> (128 - bits));
        Some(match self.shape {
            Shape::U8 => (0, u8::MAX.into()),
            Shape::U16 => (0, u16::MAX.into()),
            Shape::U32 => (0, u32::MAX.into()),
            Shape::U64 => (0, u64::MAX.into()),
            Shape::U128 => (0, i128::MAX),
            Shape::I8 => signed(8),
            Shape::I16 => signed(16),
            Shape::I32 => signed(32),
            Shape::I64 => signed(64),
            Shape::I128 | Shape::F32 | Shape::F64 => signed(128),
            _ => return None,
        })
    }

    /// Appends the nearest value that this site can hold, or nothing if it holds no number.
    pub fn put_number(&self, number: Number, bytes: &mut Vec<u8>) {
        let Some((least, greatest)) = self.bounds() else { return };
        let whole = match number {
            Number::Whole(whole) => whole.clamp(least, greatest),
            Number::Float(float) => (float as i128).clamp(least, greatest),
        };
        // Postcard writes all integers of one sign alike, but for those of 8 bits.
        match self.shape {
            Shape::U8 | Shape::I8 => bytes.push(whole as u8),
            Shape::F32 => put((number.as_float() as f32).clamp(f32::MIN, f32::MAX), bytes),
            Shape::F64 => put(number.as_float(), bytes),
            _ if least == 0 => put(whole as u128, bytes),
            _ => put(whole, bytes),
        }
    }
}

/// Appends a scalar, a text, a length or the place of a variant.
pub fn put(scalar: impl Serialize, bytes: &mut Vec<u8>) {
    *bytes = postcard::to_extend(&scalar, std::mem::take(bytes)).expect("a `Vec` takes any scalar");
}
