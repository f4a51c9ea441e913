//! One type for the numbers of all Rust types, and functions that encode scalars with postcard.

use event_core::tools::Shape;
use serde::Serialize;

use super::layout::Site;

/// A number of any integer or float type. A `u128` in an event that is too large for an `i128` is read as
/// `i128::MAX`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Whole(i128),
    Float(f64),
}

impl Number {
    #[inline]
    pub fn as_float(self) -> f64 {
        match self {
            // Convert through `i64` if the number fits, because converting an `i128` calls a library
            // function and is several times slower.
            Self::Whole(wide) => i64::try_from(wide).map_or_else(|_| wide as f64, |it| it as f64),
            Self::Float(float) => float,
        }
    }
}

impl Site {
    pub fn is_float(&self) -> bool {
        matches!(self.shape, Shape::F32 | Shape::F64)
    }

    /// Returns the least and the greatest whole number that this site can hold, limited to the range of an
    /// `i128`. Returns `None` if the site is not a number.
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

    /// Appends the encoding of `number`, converted to this site's type and clamped to its range. Appends
    /// nothing if the site is not a number.
    pub fn put_number(&self, number: Number, bytes: &mut Vec<u8>) {
        let Some((least, greatest)) = self.bounds() else { return };
        let whole = match number {
            Number::Whole(whole) => whole.clamp(least, greatest),
            Number::Float(float) => (float as i128).clamp(least, greatest),
        };
        // Postcard writes an 8-bit integer as one byte. It writes wider integers as varints, whose bytes
        // depend only on the value and on whether the type is signed.
        match self.shape {
            Shape::U8 | Shape::I8 => bytes.push(whole as u8),
            Shape::F32 => put((number.as_float() as f32).clamp(f32::MIN, f32::MAX), bytes),
            Shape::F64 => put(number.as_float(), bytes),
            _ if least == 0 => put(whole as u128, bytes),
            _ => put(whole, bytes),
        }
    }
}

/// Appends the postcard encoding of a scalar, a string, a length or a variant's index.
pub fn put(scalar: impl Serialize, bytes: &mut Vec<u8>) {
    *bytes = postcard::to_extend(&scalar, std::mem::take(bytes)).expect("a `Vec` takes any scalar");
}
