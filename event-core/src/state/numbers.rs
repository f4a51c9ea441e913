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

/// For each float type and each `Saturating` integer in a fixed order, gives the number that `old` would
/// become in that type, or `None` if it would stay the same. A float type rounds it, and an integer clamps
/// it, as when 300 becomes 255.
pub fn narrowings(old: Scalar<'_>) -> impl Iterator<Item = Option<Scalar<'static>>> {
    let (floats, integer) = match old {
        Scalar::F64(bits) => (Some((f64::from_bits(bits) as f32, f64::from_bits(bits))), None),
        Scalar::Signed(value) => (Some((value as f32, value as f64)), Some(value)),
        _ => (None, None),
    };
    let rounded = [
        floats.filter(|_| !fits_f32(old)).map(|(narrow, _)| Scalar::of_f32(narrow)),
        floats.filter(|_| !fits_f64(old)).map(|(_, wide)| Scalar::of_f64(wide)),
    ];
    let halves = [8, 16, 32, 64].into_iter().map(|bits| 1_i128 << (bits - 1));
    let ranges = halves.flat_map(|half| [(0, 2 * half - 1), (-half, half - 1)]);
    let clamped = ranges.map(move |(min, max)| {
        integer.filter(|old| !(min..=max).contains(old)).map(|old| old.clamp(min, max))
    });
    rounded.into_iter().chain(clamped.map(|value| value.map(Scalar::Signed)))
}

/// Returns whether `number` is an integer that fits in neither a `u64` nor an `i64`.
pub fn is_wide(number: Scalar<'_>) -> bool {
    !fits_integer::<u64>(number) && !fits_integer::<i64>(number)
}
