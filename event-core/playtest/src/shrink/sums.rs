//! The pass that replaces several inputs by one with the sum of their numbers. Where amounts add up, as
//! damage and time do, no single input can be removed.

use super::search::{End, Search};
use crate::shapes::{Number, Part, Token};

/// Merges all of some inputs, then halves of them, and so on down to `least` inputs. Stops at a success.
pub fn merge_chunks(search: &mut Search<'_>, places: &[usize], least: usize) -> Result<bool, End> {
    let mut len = places.len();
    while len >= least {
        for chunk in places.chunks(len) {
            if merge(search, chunk)? {
                return Ok(true);
            }
        }
        len = len.div_ceil(2);
    }
    Ok(false)
}

/// Merges some inputs into the last of them. Each number is summed in a trial of its own, since a pad's state
/// may have a position beside its time.
fn merge(search: &mut Search<'_>, places: &[usize]) -> Result<bool, End> {
    let &[ref removed @ .., kept] = places else { return Ok(false) };
    let all = Vec::from_iter(places.iter().flat_map(|&place| search.parts(place)));
    for part in search.parts(kept).iter().filter(|part| matches!(part.token, Token::Number(_))) {
        let sum = all.iter().filter(|other| other.site == part.site).fold(Number::Whole(0), add);
        let mut play = search.best().clone();
        play.steps[kept].input.set_number(search.shapes(), part, sum);
        for shorter in play.without(removed) {
            if sum.as_float().is_finite() && search.try_shorter(shorter)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn add(sum: Number, part: &Part) -> Number {
    match (sum, part.token) {
        (Number::Whole(a), Token::Number(Number::Whole(b))) => Number::Whole(a.saturating_add(b)),
        (_, Token::Number(b)) => Number::Float(sum.as_float() + b.as_float()),
        _ => sum,
    }
}
