//! The shrinking pass that replaces several inputs with one that holds the sum of their numbers. It helps
//! where amounts add up, as damage and time do, so that no single input can simply be removed.

use super::shrinker::{End, Shrinker};
use crate::shapes::{Number, Part, PartToken};

/// Tries to merge all inputs at the indices `places` into one input that holds the sum of their numbers.
/// Then it tries each half of them, and so on down to chunks of `least` inputs. Returns `true` at the first
/// merge after which the play still fails.
pub fn merge_chunks(
    shrinker: &mut Shrinker<'_>,
    places: &[usize],
    least: usize,
) -> Result<bool, End> {
    let mut len = places.len();
    while len >= least {
        // At chunk size 2, also try the overlapping pairs, since only one particular pair of neighbors may
        // be mergeable.
        let pairs = places.windows(2).filter(|_| len == 2);
        for chunk in places.chunks(len).chain(pairs).filter(|chunk| chunk.len() > 1) {
            let (first, last) = (&chunk[..1], &chunk[chunk.len() - 1..]);
            if merge(shrinker, chunk, last)? || merge(shrinker, chunk, first)? {
                return Ok(true);
            }
        }
        len = len.div_ceil(2);
    }
    Ok(false)
}

/// Tries to replace the inputs at the indices `places`, which are of one very frequent kind, with fewer and
/// fewer inputs whose numbers add up to the same total. This helps if merging them into one fails because
/// the game clamps each value, as many do with a frame's elapsed time. Returns whether any inputs were
/// removed.
pub fn concentrate(shrinker: &mut Shrinker<'_>, places: &[usize]) -> Result<bool, End> {
    let kind = shrinker.kind_at(places[0]);
    let mut left = places.to_vec();
    let mut cut = places.len() / 8;
    while cut > 0 && cut < left.len() {
        let count = left.len() - cut;
        let kept = Vec::from_iter((0..count).map(|nth| left[nth * left.len() / count]));
        if merge(shrinker, &left, &kept)? {
            left = Vec::from_iter(0..shrinker.best().steps.len());
            left.retain(|&place| shrinker.kind_at(place) == kind);
        } else {
            cut = if left == places { 0 } else { cut / 2 };
        }
    }
    Ok(left != places)
}

/// Tries to replace the inputs at the indices `places` with the subset `kept`. The sum of a numeric field
/// over all of `places` is divided equally among the kept inputs. Returns whether the play still fails.
///
/// Each numeric field is summed in a separate trial, because an input may mix an amount such as elapsed
/// time with a number that must not be summed, such as a stick's position.
fn merge(shrinker: &mut Shrinker<'_>, places: &[usize], kept: &[usize]) -> Result<bool, End> {
    let all = Vec::from_iter(places.iter().flat_map(|&place| shrinker.parts(place)));
    let mut removed = places.to_vec();
    let firsts = shrinker.parts(kept[0]);
    removed.retain(|place| kept.binary_search(place).is_err());
    for (nth, first) in firsts.iter().enumerate().filter(|(_, part)| amount(part).is_some()) {
        let sum: f64 = all.iter().filter(|it| it.site == first.site).filter_map(amount).sum();
        let mut play = shrinker.best().clone();
        let shapes = &shrinker.crew.engine.shapes;
        let share = sum / kept.len() as f64;
        let rounded_outwards = share.abs().ceil().copysign(share);
        let share = if shapes.sites[first.site].is_float() { share } else { rounded_outwards };
        for &place in kept {
            if let Some(part) = shrinker.parts(place).get(nth).filter(|it| it.site == first.site) {
                play.steps[place].input.set_number(shapes, part, Number::Float(share));
            }
        }
        let [shorter, as_long] = play.without(&removed);
        if sum.is_finite() && (shrinker.try_shorter(shorter)? || shrinker.try_shorter(as_long)?) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn amount(part: &Part) -> Option<f64> {
    if let PartToken::Number(number) = part.token { Some(number.as_float()) } else { None }
}
