//! Whether a stored number stays the same in the type that a patch has given it.

use crate::dynamic::cursor::Scalar;

/// A value that is no integer passes, and is left for serde to refuse.
#[inline]
pub fn fits_integer<T: TryFrom<i128>>(number: Scalar<'_>) -> bool {
    !matches!(number, Scalar::Signed(value) if T::try_from(value).is_err())
}

#[inline]
pub fn fits_f32(number: Scalar<'_>) -> bool {
    match number {
        Scalar::F64(bits) => Scalar::of_f64((f64::from_bits(bits) as f32).into()) == number,
        Scalar::Signed(value) => value as f32 as i128 == value,
        _ => true,
    }
}

#[inline]
pub fn fits_f64(number: Scalar<'_>) -> bool {
    !matches!(number, Scalar::Signed(value) if value as f64 as i128 != value)
}

/// Whether `new` is the nearest float to `old`, and not the same number.
pub fn is_rounded(old: Scalar<'_>, new: Scalar<'_>) -> bool {
    let (as_f32, as_f64) = match old {
        Scalar::F64(bits) => (f64::from_bits(bits) as f32, f64::from_bits(bits)),
        Scalar::Signed(value) => (value as f32, value as f64),
        _ => return false,
    };
    !fits_f32(old) && new == Scalar::of_f32(as_f32)
        || !fits_f64(old) && new == Scalar::of_f64(as_f64)
}

/// Whether `new` is the end of an integer type's range, and `old` lies beyond it.
pub fn is_clamped(old: Scalar<'_>, new: Scalar<'_>) -> bool {
    let (Scalar::Signed(old), Scalar::Signed(new)) = (old, new) else { return false };
    [8, 16, 32, 64].into_iter().any(|bits| {
        let half = 1_i128 << (bits - 1);
        old != new && [old.clamp(0, 2 * half - 1), old.clamp(-half, half - 1)].contains(&new)
    })
}

/// Whether it is an integer that neither a `u64` nor an `i64` holds.
pub fn is_wide(number: Scalar<'_>) -> bool {
    matches!(number, Scalar::Unsigned(_))
        || !fits_integer::<u64>(number) && !fits_integer::<i64>(number)
}
