//! The passes that remove inputs and waits.
//!
//! A *stream* is a kind with so many inputs that the budget cannot pay for trials of each, such as a cursor
//! or a frame's time. Delta debugging would spend the whole budget on one, so it is treated as a whole.

use super::excerpts::gamble;
use super::search::{End, Search};
use super::sums::{concentrate, merge_chunks};

/// Up to this many inputs, trials are cheap enough to remove each pair.
const FEW_INPUTS: usize = 40;

/// Delta debugging: removes halves of the inputs, then quarters, and so on down to single inputs.
pub fn remove_chunks(search: &mut Search<'_>) -> Result<(), End> {
    let mut len = usize::MAX;
    while len > 1 {
        // Each round has twice the trials of the last, so a stream must be caught before it uses up the budget.
        search.for_each_kind(thin_out)?;
        let (mut places, mut start) = (search.open_places(), 0);
        len = len.min(places.len()).div_ceil(2);
        while start < places.len() {
            if search.try_without(&places[start..places.len().min(start + len)])? {
                places = search.open_places();
            } else {
                start += len;
            }
        }
    }
    Ok(())
}

/// Removes or merges most of a stream. If the failure needs all of it, it is *set aside*: other passes skip it.
/// Returns whether the stream became shorter, so that it is worth another look.
fn thin_out(search: &mut Search<'_>, places: &[usize]) -> Result<bool, End> {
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
    let is_merged = merge_chunks(search, places, places.len() / 4)? || concentrate(search, places)?;
    // Where removing any one toggle loses the failure, an excerpt may still keep it.
    if is_merged || gamble(search, 40 * places.len() as u64)? {
        return Ok(true);
    }
    search.needed_kinds.insert(search.kind_at(places[0]));
    Ok(false)
}

/// Removes two inputs that cancel, such as two toggles, or an opening and a closing.
pub fn remove_pairs(search: &mut Search<'_>) -> Result<(), End> {
    let places = search.open_places();
    let reach = if places.len() <= FEW_INPUTS { places.len() } else { 1 };
    for (nth, &first) in places.iter().enumerate() {
        for &second in places[nth + 1..].iter().take(reach) {
            if search.try_without(&[first, second])? {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Finds the shortest that each wait can be, by bisection.
pub fn shorten_waits(search: &mut Search<'_>) -> Result<(), End> {
    let mut place = 0;
    while place < search.best().steps.len() {
        let play = search.best().clone();
        let (mut shortest, mut longest) = (0, play.wait_before(place));
        // Most waits can go altogether or cannot lose a single frame, so those lengths are tried first.
        let mut likely = [0, longest.saturating_sub(1)].into_iter();
        while shortest < longest {
            let wait = likely.next().unwrap_or(shortest.midpoint(longest));
            let shorter = play.with_waits(|it| if it == place { wait } else { u64::MAX });
            if search.try_shorter(shorter)? { longest = wait } else { shortest = wait + 1 }
        }
        place += 1;
    }
    Ok(())
}
