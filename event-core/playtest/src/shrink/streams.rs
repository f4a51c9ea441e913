//! A *stream* is a kind with so many inputs that the budget cannot pay for trials of each, such as a cursor
//! or a frame's time. Delta debugging would spend the whole budget on one, so it is treated as a whole.

use super::excerpts::gamble;
use super::search::{End, Search};
use super::sums::{merge, merge_chunks};

/// How many inputs of a stream are removed singly, to learn whether the failure needs nearly all of them.
const SAMPLES: usize = 8;

/// Removes or merges most of a stream. If the failure needs all of it, it is *set aside*: other passes skip it.
/// Returns whether the stream became shorter, so that it is worth another look.
pub fn thin_out(search: &mut Search<'_>, places: &[usize]) -> Result<bool, End> {
    if !search.is_stream(places) {
        return Ok(false);
    }
    // A click needs only the cursor's last position, so only the last input before each rarer one is kept.
    let rarer = search.places_by_kind().into_iter().filter(|other| other.len() * 2 < places.len());
    let mut rarer = Vec::from_iter(rarer.flatten());
    rarer.sort_unstable();
    let run_of = |place: &usize| rarer.partition_point(|other| other < place);
    let outdated = places.windows(2).filter(|pair| run_of(&pair[0]) == run_of(&pair[1]));
    let outdated = Vec::from_iter(outdated.map(|pair| pair[0]));
    // Two streams may matter at different times, so each also loses chunks apart from the other.
    for chunk in [&outdated[..]].into_iter().chain(places.chunks(places.len().div_ceil(4))) {
        if search.try_without(chunk)? {
            return Ok(true);
        }
    }
    if merge(search, places)? {
        return Ok(true);
    }
    let (kind, mut spare) = (search.kind_at(places[0]), 0);
    // The samples go from last to first, so that a removal does not move those that are left to try.
    for &place in places.iter().rev().skip(1).step_by(places.len().div_ceil(SAMPLES)) {
        let before = search.best().steps.len();
        spare += usize::from(search.try_without(&[place])?);
        // One spare input says little, since a sum usually overshoots its limit.
        if spare > 1 || search.best().steps.len() + 1 < before {
            return Ok(false);
        }
    }
    // The places have moved if a sample was removed.
    let all = 0..search.best().steps.len();
    let places = Vec::from_iter(all.filter(|&place| search.kind_at(place) == kind));
    // Where removing any one toggle loses the failure, an excerpt may still keep it.
    let count = places.len();
    if merge_chunks(search, &places, count.max(8) / 4)? || gamble(search, 40 * count as u64)? {
        return Ok(true);
    }
    search.needed_kinds.insert(kind);
    Ok(false)
}
