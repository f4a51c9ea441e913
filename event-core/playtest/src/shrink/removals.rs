//! The passes that remove inputs and waits.

use super::search::{End, Search};
use super::{excerpts, streams};

/// Up to this many inputs, trials are cheap enough to remove each pair, and excerpts are not needed.
const FEW_INPUTS: usize = 40;

/// Delta debugging: removes halves of the inputs, then quarters, and so on down to single inputs.
pub fn remove_chunks(search: &mut Search<'_>) -> Result<(), End> {
    let (mut len, mut is_stuck) = (usize::MAX, true);
    while len > 1 {
        // Each round has twice the trials of the last, so a stream must be caught before it uses up the budget.
        if is_stuck {
            search.for_each_kind(streams::thin_out)?;
        }
        let (mut places, spent) = (search.open_places(), search.spent);
        let (mut start, before) = (0, places.len());
        len = len.min(before).div_ceil(2);
        while start < places.len() {
            if search.try_without(&places[start..places.len().min(start + len)])? {
                places = search.open_places();
            } else {
                start += len;
            }
        }
        is_stuck = places.len() > before * 7 / 8;
        // If removals work only by luck, excerpts may do better, so they get as many frames as the round took.
        if is_stuck && places.len() > FEW_INPUTS {
            excerpts::gamble(search, search.spent - spent)?;
        }
    }
    Ok(())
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
