//! Draws that are the same on every platform.

use fastrand::Rng;

/// `Rng::usize` would depend on the width of a pointer.
pub fn below(rng: &mut Rng, bound: usize) -> usize {
    rng.u64(..bound as u64) as usize
}

/// The place of one weight, or `None` if all are 0.
pub fn weighted(rng: &mut Rng, weights: impl Iterator<Item = f32> + Clone) -> Option<usize> {
    let (mut left, mut chosen) = (rng.f32() * weights.clone().sum::<f32>(), None);
    for (place, weight) in weights.enumerate().filter(|&(_, weight)| weight > 0.0) {
        (left, chosen) = (left - weight, Some(place));
        if left < 0.0 {
            break;
        }
    }
    chosen
}
