//! Random choices that give the same results on every platform.

use fastrand::Rng;

/// Returns a random number below `bound`. `Rng::usize` is avoided, because its results differ between
/// 32-bit and 64-bit platforms.
pub fn below(rng: &mut Rng, bound: usize) -> usize {
    rng.u64(..bound as u64) as usize
}

/// Picks an index at random, with a probability in proportion to its weight. Returns `None` if no weight is
/// above 0.
pub fn weighted(rng: &mut Rng, weights: impl Iterator<Item = f32> + Clone) -> Option<usize> {
    let mut left = rng.f32() * weights.clone().sum::<f32>();
    let mut chosen = None;
    for (place, weight) in weights.enumerate().filter(|&(_, weight)| weight > 0.0) {
        left -= weight;
        chosen = Some(place);
        if left < 0.0 {
            break;
        }
    }
    chosen
}
