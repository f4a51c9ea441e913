//! The shrinking passes that remove inputs and idle frames.
//!
//! A *stream* is a kind of input that occurs too often to try removing its inputs one by one, such as the
//! cursor's position or each frame's elapsed time. Delta debugging would spend the whole budget on a
//! stream, so `thin_out` handles it as a whole.

use super::excerpts::gamble;
use super::search::{End, Search};
use super::sums::{concentrate, merge_chunks};

/// If a play has at most this many inputs, `remove_pairs` tries every pair. With more, it tries only
/// neighbors.
const FEW_INPUTS: usize = 40;

/// Removes inputs by delta debugging: it tries to remove each half of them, then each quarter, and so on
/// down to single inputs.
pub fn remove_chunks(search: &mut Search<'_>) -> Result<(), End> {
    let mut len = usize::MAX;
    while len > 1 {
        // Each round takes twice as many trials as the one before. So first deal with any very frequent
        // kind of input, before it uses up the budget.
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

/// If the inputs at the indices `places` are a stream (a very frequent kind of input), tries to remove or
/// merge many of them at once. Returns whether the play became shorter, in which case another call may
/// help.
///
/// If nothing works, the kind is *set aside*, which means that the other passes skip its inputs.
fn thin_out(search: &mut Search<'_>, places: &[usize]) -> Result<bool, End> {
    if !search.is_stream(places) {
        return Ok(false);
    }
    // First try keeping only the stream's last input before each input of a rarer kind. A click, for
    // example, needs only the cursor's latest position.
    let rarer = search.places_by_kind().into_iter().filter(|other| other.len() * 2 < places.len());
    let mut rarer = Vec::from_iter(rarer.flatten());
    rarer.sort_unstable();
    let run_of = |place: &usize| rarer.partition_point(|other| other < place);
    let outdated = places.windows(2).filter(|pair| run_of(&pair[0]) == run_of(&pair[1]));
    let outdated = Vec::from_iter(outdated.map(|pair| pair[0]));
    // Then try removing each quarter of this stream while all other inputs stay, because two streams may
    // matter at different times.
    for chunk in [&outdated[..]].into_iter().chain(places.chunks(places.len().div_ceil(4))) {
        if search.try_without(chunk)? {
            return Ok(true);
        }
    }
    let is_merged = merge_chunks(search, places, places.len() / 4)? || concentrate(search, places)?;
    // If the inputs are toggles, every removal may lose the failure, while a random excerpt may still keep
    // it.
    if is_merged || gamble(search, 40 * places.len() as u64)? {
        return Ok(true);
    }
    search.needed_kinds.insert(search.kind_at(places[0]));
    Ok(false)
}

/// Tries to remove two inputs at once, and stops at the first success. This handles inputs that cancel each
/// other, such as two toggles, or opening and closing a menu.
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

/// Shortens the idle frames before each input as far as the failure allows, by binary search.
pub fn shorten_waits(search: &mut Search<'_>) -> Result<(), End> {
    let mut place = 0;
    while place < search.best().steps.len() {
        let play = search.best().clone();
        let (mut shortest, mut longest) = (0, play.wait_before(place));
        // Most waits can either be removed completely or not be shortened at all, so test those two cases
        // first.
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
