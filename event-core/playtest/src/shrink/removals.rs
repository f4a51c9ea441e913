//! The shrinking passes that remove inputs and idle frames.
//!
//! A *stream* is a kind of input that occurs too often to try removing its inputs one by one, such as the
//! cursor's position or each frame's elapsed time. Delta debugging would spend the whole budget on a
//! stream, so `thin_out` handles it as a whole.

use super::excerpts::try_random_excerpts;
use super::shrinker::{End, Shrinker};
use super::sums::{concentrate, merge_chunks};

/// If a play has at most this many inputs, `remove_pairs` tries every pair. With more, it tries only
/// neighbors.
const FEW_INPUTS: usize = 40;

/// Removes inputs by delta debugging: it tries to remove each half of them, then each quarter, and so on
/// down to single inputs.
pub fn remove_chunks(shrinker: &mut Shrinker<'_>) -> Result<(), End> {
    let mut len = usize::MAX;
    while len > 1 {
        // Each round takes twice as many trials as the one before. So first deal with any very frequent
        // kind of input, before it uses up the budget.
        shrinker.for_each_kind(thin_out)?;
        let mut places = shrinker.open_places();
        let mut start = 0;
        len = len.min(places.len()).div_ceil(2);
        while start < places.len() {
            if shrinker.try_without(&places[start..places.len().min(start + len)])? {
                places = shrinker.open_places();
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
fn thin_out(shrinker: &mut Shrinker<'_>, places: &[usize]) -> Result<bool, End> {
    if !shrinker.is_stream(places) {
        return Ok(false);
    }
    // First try keeping only the stream's last input before each input of a rarer kind. A click, for
    // example, needs only the cursor's latest position.
    let rarer =
        shrinker.places_by_kind().into_iter().filter(|other| other.len() * 2 < places.len());
    let mut rarer = Vec::from_iter(rarer.flatten());
    rarer.sort_unstable();
    let run_of = |place: &usize| rarer.partition_point(|other| other < place);
    let outdated = places.windows(2).filter(|pair| run_of(&pair[0]) == run_of(&pair[1]));
    let outdated = Vec::from_iter(outdated.map(|pair| pair[0]));
    // Then try removing each quarter of this stream while all other inputs stay, because two streams may
    // matter at different times.
    for chunk in [&outdated[..]].into_iter().chain(places.chunks(places.len().div_ceil(4))) {
        if shrinker.try_without(chunk)? {
            return Ok(true);
        }
    }
    let is_merged =
        merge_chunks(shrinker, places, places.len() / 4)? || concentrate(shrinker, places)?;
    // If each input toggles something, every removal may make the failure disappear, while a small random
    // selection of the inputs may still cause it.
    if is_merged || try_random_excerpts(shrinker, 40 * places.len() as u64)? {
        return Ok(true);
    }
    shrinker.needed_kinds.insert(shrinker.kind_at(places[0]));
    Ok(false)
}

/// Tries to remove two inputs at once, and stops at the first success. This handles inputs that cancel each
/// other, such as two toggles, or opening and closing a menu.
pub fn remove_pairs(shrinker: &mut Shrinker<'_>) -> Result<(), End> {
    let places = shrinker.open_places();
    let reach = if places.len() <= FEW_INPUTS { places.len() } else { 1 };
    for (nth, &first) in places.iter().enumerate() {
        for &second in places[nth + 1..].iter().take(reach) {
            if shrinker.try_without(&[first, second])? {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Reduces the number of frames without input before each input, by binary search, as far as the play still
/// fails.
pub fn shorten_waits(shrinker: &mut Shrinker<'_>) -> Result<(), End> {
    let mut place = 0;
    while place < shrinker.best().steps.len() {
        let play = shrinker.best().clone();
        let (mut shortest, mut longest) = (0, play.wait_before(place));
        // Most waits can either be removed completely or not be shortened at all, so test those two cases
        // first.
        let mut likely = [0, longest.saturating_sub(1)].into_iter();
        while shortest < longest {
            let wait = likely.next().unwrap_or(shortest.midpoint(longest));
            let shorter = play.with_waits(|it| if it == place { wait } else { u64::MAX });
            if shrinker.try_shorter(shorter)? { longest = wait } else { shortest = wait + 1 }
        }
        place += 1;
    }
    Ok(())
}
