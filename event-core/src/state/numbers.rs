//! Tests whether a stored number keeps its value when it is loaded as another number type, as happens after a
//! game has changed the type of a field.

use crate::dynamic::cursor::Scalar;

/// Returns `false` if `number` is an integer outside the range of `T`. It returns `true` for a value that is
/// not an integer, since serde refuses that itself.
#[inline]
pub fn fits_integer<T: TryFrom<i128> + TryFrom<u128>>(number: Scalar<'_>) -> bool {
    match number {
        Scalar::Signed(value) => T::try_from(value).is_ok(),
        Scalar::Unsigned(value) => T::try_from(value).is_ok(),
        _ => true,
    }
}

/// Returns `false` if converting `number` to an `f32` would round it.
#[inline]
pub fn fits_f32(number: Scalar<'_>) -> bool {
    match number {
        Scalar::F64(bits) => Scalar::of_f64((f64::from_bits(bits) as f32).into()) == number,
        Scalar::Signed(value) => value as f32 as i128 == value,
        _ => true,
    }
}

/// Returns `false` if converting `number` to an `f64` would round it.
#[inline]
pub fn fits_f64(number: Scalar<'_>) -> bool {
    !matches!(number, Scalar::Signed(value) if value as f64 as i128 != value)
}

/// Returns whether `new` is `old` rounded to the nearest `f32` or `f64`, and the rounding has changed the
/// value.
pub fn is_rounded(old: Scalar<'_>, new: Scalar<'_>) -> bool {
    let (as_f32, as_f64) = match old {
        Scalar::F64(bits) => (f64::from_bits(bits) as f32, f64::from_bits(bits)),
        Scalar::Signed(value) => (value as f32, value as f64),
        _ => return false,
    };
    !fits_f32(old) && new == Scalar::of_f32(as_f32)
        || !fits_f64(old) && new == Scalar::of_f64(as_f64)
}

/// Returns whether `new` is the minimum or the maximum of an integer type and `old` lies beyond that bound,
/// as when 300 has become 255.
pub fn is_clamped(old: Scalar<'_>, new: Scalar<'_>) -> bool {
    let (Scalar::Signed(old), Scalar::Signed(new)) = (old, new) else { return false };
    [8, 16, 32, 64].into_iter().any(|bits| {
        let half = 1_i128 << (bits - 1);
        old != new && [old.clamp(0, 2 * half - 1), old.clamp(-half, half - 1)].contains(&new)
    })
}

/// Returns whether `number` is an integer that fits in neither a `u64` nor an `i64`.
pub fn is_wide(number: Scalar<'_>) -> bool {
    !fits_integer::<u64>(number) && !fits_integer::<i64>(number)
}
