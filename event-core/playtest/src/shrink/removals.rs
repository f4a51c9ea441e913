//! The passes that remove inputs and time. A trial costs its frames, so time goes first.

use super::guesses::gamble;
use super::search::{End, Search};

/// Up to this many inputs, trials are cheap enough for each pair and each window.
const FEW_INPUTS: usize = 40;

/// Removes halves of the inputs, then quarters, and so on.
pub fn remove_stretches(search: &mut Search<'_>) -> Result<(), End> {
    let mut does_time_matter = !try_without_waits(search)?;
    let mut len = search.best().steps.len();
    while len > 0 {
        len = len.min(search.best().steps.len()).div_ceil(2).max(1);
        let (mut start, before) = (0, (search.best().steps.len(), search.spent()));
        while start < search.best().steps.len() {
            let inputs = search.best().steps.len();
            let steps = start..inputs.min(start + len);
            if search.try_shorter(search.best().without_stretch(steps.clone()))? {
                continue;
            }
            // The inputs may be there only to pass the time.
            if (does_time_matter || inputs <= FEW_INPUTS)
                && search.try_shorter(search.best().keeping(|place| !steps.contains(&place)))?
            {
                does_time_matter = true;
                continue;
            }
            start += len;
        }
        if search.best().steps.len() > FEW_INPUTS.max(before.0 * 7 / 8)
            && gamble(search, search.spent() - before.1)?
        {
            return remove_stretches(search);
        }
        len = if len == 1 { 0 } else { len };
    }
    Ok(())
}

/// Returns whether the play now has few idle frames for each input.
fn try_without_waits(search: &mut Search<'_>) -> Result<bool, End> {
    for longest in [0, 2] {
        let play = search.best().with_waits_of(longest);
        if play == *search.best() || search.try_shorter(play)? {
            return Ok(longest == 0);
        }
    }
    Ok(false)
}

/// Removes all inputs of one kind, which may undo each other.
pub fn remove_kinds(search: &mut Search<'_>) -> Result<(), End> {
    for places in search.places_by_kind() {
        if try_without(search, &places)? {
            break;
        }
    }
    Ok(())
}

/// Removes two inputs that cancel, such as two toggles, or an opening and a closing.
pub fn remove_pairs(search: &mut Search<'_>) -> Result<(), End> {
    let mut first = 0;
    while let Some(step) = search.best().steps.get(first) {
        let later = search.best().steps.iter().enumerate().skip(first + 1);
        let seconds = match search.best().steps.len() {
            ..=FEW_INPUTS => Vec::from_iter(later.map(|(place, _)| place)),
            _ => {
                let twin = later.clone().find(|(_, other)| other.input == step.input);
                Vec::from_iter(twin.into_iter().chain(later.take(2)).map(|(place, _)| place))
            }
        };
        let mut removals = seconds.into_iter().map(|second| try_without(search, &[first, second]));
        if removals.find(|result| !matches!(result, Ok(false))).transpose()?.is_none() {
            first += 1;
        }
    }
    Ok(())
}

/// Removes any run of inputs. Where each input moves a random generator, only a few such plays get the
/// same roll again, so this tries many.
pub fn remove_windows(search: &mut Search<'_>) -> Result<(), End> {
    let inputs = search.best().steps.len();
    for len in (3..inputs).rev() {
        let starts = if inputs <= FEW_INPUTS { inputs - len + 1 } else { 3.min(inputs - len) };
        for start in 0..starts {
            if try_without(search, &Vec::from_iter(start..start + len))? {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Finds the shortest that each wait can be.
pub fn shorten_waits(search: &mut Search<'_>) -> Result<(), End> {
    let mut place = 0;
    while place < search.best().steps.len() {
        let (play, idle) = (search.best().clone(), search.best().idle_before(place));
        let mut try_with =
            |frames| search.try_shorter(play.clone().without_idle(idle.start + frames..idle.end));
        let mut longest = idle.end - idle.start;
        // One frame less is tried early, since a wait that is at its least then takes two trials.
        if longest > 0 && !try_with(0)? && try_with(longest - 1)? {
            let mut shortest = 1;
            longest -= 1;
            while shortest < longest {
                let middle = shortest.midpoint(longest);
                if try_with(middle)? { longest = middle } else { shortest = middle + 1 }
            }
        }
        place += 1;
    }
    Ok(())
}

fn try_without(search: &mut Search<'_>, sorted_places: &[usize]) -> Result<bool, End> {
    search.try_either(search.best().without_steps(sorted_places))
}
