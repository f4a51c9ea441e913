//! The pass that replaces several inputs by one with the sum of their numbers. Where amounts add up, as
//! damage and time do, no single input can be removed.

use super::search::{End, Search};
use crate::shapes::{Number, Part, Token};

/// Merges all of some inputs, then halves of them, and so on down to `least` inputs. Stops at a success.
pub fn merge_chunks(search: &mut Search<'_>, places: &[usize], least: usize) -> Result<bool, End> {
    let mut len = places.len();
    while len >= least {
        // At the end, every pair of neighbours is tried, since perhaps only one of them can merge.
        let pairs = places.windows(2).filter(|_| len == 2);
        for chunk in places.chunks(len).chain(pairs).filter(|chunk| chunk.len() > 1) {
            let (first, last) = (&chunk[..1], &chunk[chunk.len() - 1..]);
            if merge(search, chunk, last)? || merge(search, chunk, first)? {
                return Ok(true);
            }
        }
        len = len.div_ceil(2);
    }
    Ok(false)
}

/// Shares a stream's total among ever fewer of its inputs, since a game may clamp each, as it does a frame's
/// time. Returns whether the stream became shorter.
pub fn concentrate(search: &mut Search<'_>, places: &[usize]) -> Result<bool, End> {
    let (kind, mut left, mut cut) = (search.kind_at(places[0]), places.to_vec(), places.len() / 8);
    while cut > 0 && cut < left.len() {
        let count = left.len() - cut;
        let kept = Vec::from_iter((0..count).map(|nth| left[nth * left.len() / count]));
        if merge(search, &left, &kept)? {
            left = Vec::from_iter(0..search.best().steps.len());
            left.retain(|&place| search.kind_at(place) == kind);
        } else {
            cut = if left == places { 0 } else { cut / 2 };
        }
    }
    Ok(left != places)
}

/// Merges some inputs into those of them that are `kept`. Each number is summed in a trial of its own, since a
/// pad's state may have a position beside its time.
fn merge(search: &mut Search<'_>, places: &[usize], kept: &[usize]) -> Result<bool, End> {
    let all = Vec::from_iter(places.iter().flat_map(|&place| search.parts(place)));
    let (mut removed, firsts) = (places.to_vec(), search.parts(kept[0]));
    removed.retain(|place| kept.binary_search(place).is_err());
    for (nth, first) in firsts.iter().enumerate().filter(|(_, part)| amount(part).is_some()) {
        let sum: f64 = all.iter().filter(|it| it.site == first.site).filter_map(amount).sum();
        let (mut play, shapes) = (search.best().clone(), &search.crew.engine.shapes);
        let share = sum / kept.len() as f64;
        let rounded_outwards = share.abs().ceil().copysign(share);
        let share = if shapes.sites[first.site].is_float() { share } else { rounded_outwards };
        for &place in kept {
            if let Some(part) = search.parts(place).get(nth).filter(|it| it.site == first.site) {
                play.steps[place].input.set_number(shapes, part, Number::Float(share));
            }
        }
        let [shorter, as_long] = play.without(&removed);
        if sum.is_finite() && (search.try_shorter(shorter)? || search.try_shorter(as_long)?) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn amount(part: &Part) -> Option<f64> {
    if let Token::Number(number) = part.token { Some(number.as_float()) } else { None }
}
