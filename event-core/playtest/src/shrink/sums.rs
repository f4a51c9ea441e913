//! The pass that replaces several inputs by one with the sum of their numbers. Where amounts add up, as
//! damage and time do, no single input can be removed.

use super::search::{End, Search};
use crate::shapes::{Number, Part, Token};

/// Merges all of some inputs, then halves of them, and so on down to `least` inputs. Stops at a success.
pub fn merge_chunks(search: &mut Search<'_>, places: &[usize], least: usize) -> Result<bool, End> {
    let mut len = places.len();
    while len >= least {
        // At the end, every pair of neighbours is tried, since perhaps only one of them can merge.
        for chunk in places.chunks(len).chain(places.windows(2).filter(|_| len == 2)) {
            if merge(search, chunk)? {
                return Ok(true);
            }
        }
        len = len.div_ceil(2);
    }
    Ok(false)
}

/// Merges some inputs into the last of them, or else into the first. Each number is summed in a trial of its
/// own, since a pad's state may have a position beside its time.
fn merge(search: &mut Search<'_>, places: &[usize]) -> Result<bool, End> {
    let all = Vec::from_iter(places.iter().flat_map(|&place| search.parts(place)));
    for (&kept, removed) in [places.split_last(), places.split_first()].into_iter().flatten() {
        for part in search.parts(kept).iter().filter(|part| amount(part).is_some()) {
            let sum: f64 = all.iter().filter(|it| it.site == part.site).filter_map(amount).sum();
            let mut play = search.best().clone();
            play.steps[kept].input.set_number(&search.crew.engine.shapes, part, Number::Float(sum));
            let [shorter, as_long] = play.without(removed);
            if sum.is_finite() && (search.try_shorter(shorter)? || search.try_shorter(as_long)?) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn amount(part: &Part) -> Option<f64> {
    if let Token::Number(number) = part.token { Some(number.as_float()) } else { None }
}
