//! A *stream* is a kind with so many inputs that the budget cannot pay for trials of each, such as a cursor
//! or a frame's time. Delta debugging would spend the whole budget on one, so it is treated as a whole.

use super::excerpts::gamble;
use super::search::{End, Search};
use super::sums::merge_chunks;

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
    // Where removing any one toggle loses the failure, an excerpt may still keep it.
    let count = places.len();
    if merge_chunks(search, places, count / 4)? || gamble(search, 40 * count as u64)? {
        return Ok(true);
    }
    search.needed_kinds.insert(search.kind_at(places[0]));
    Ok(false)
}
