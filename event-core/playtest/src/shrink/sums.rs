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
pub fn merge(search: &mut Search<'_>, places: &[usize]) -> Result<bool, End> {
    let all = Vec::from_iter(places.iter().flat_map(|&place| search.parts(place)));
    let last = places.len() - 1;
    for (kept, removed) in [(places[last], &places[..last]), (places[0], &places[1..])] {
        for Part { site, token, bytes } in search.parts(kept) {
            let Token::Number(_) = token else { continue };
            let sum = all.iter().filter(|part| part.site == site).fold(Number::Whole(0), add);
            let (mut play, mut encoded) = (search.best().clone(), Vec::new());
            search.engine.shapes.sites[site].put_number(sum, &mut encoded);
            play.steps[kept].input.replace(bytes, &encoded);
            let [shorter, as_long] = play.without(removed);
            if sum.as_float().is_finite()
                && (search.try_shorter(shorter)? || search.try_shorter(as_long)?)
            {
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
