//! The passes that try plays of a few inputs. One of them costs a small part of what a long trial does.

use fastrand::Rng;

use super::search::{End, Search};
use crate::dice::below;

/// What the last gamble may spend, at least and in plays like the best.
const LAST_GAMBLE: (u64, u64) = (400, 40);

/// Most of a long play is the same few inputs again and again. So only the first and the last ones of each
/// kind may matter, or only the end.
pub fn guess(search: &mut Search<'_>) -> Result<(), End> {
    let (play, kinds) = (search.best().clone(), search.places_by_kind());
    for count in [1, 4, 16, 64, 256] {
        let ends =
            kinds.iter().flat_map(|all| all.iter().take(count).chain(all.iter().rev().take(count)));
        let few = sorted(ends.copied().collect());
        let last_frames = play.frames.saturating_sub(count as u64 * 8)..play.frames;
        let is_late = |place: usize| last_frames.contains(&play.steps[place].frame);
        let end = play.keeping(is_late).without_idle(0..last_frames.start);
        let slow =
            play.keeping(|place| few.binary_search(&place).is_ok()).with_waits_of(count as u64 * 4);
        for guess in [play.excerpt(&few), end, slow] {
            if guess.frames <= play.frames / 6 && search.try_shorter(guess)? {
                return Ok(());
            }
        }
    }
    gamble(search, play.frames / 4).map(drop)
}

pub fn last_gamble(search: &mut Search<'_>) -> Result<(), End> {
    gamble(search, LAST_GAMBLE.0.max(LAST_GAMBLE.1 * search.best().steps.len() as u64)).map(drop)
}

/// Tries excerpts at random, mostly short ones. Where each input moves a generator or flips a switch, a
/// removal keeps the failure only by luck, and a short play has as much luck as a long one.
pub fn gamble(search: &mut Search<'_>, frames: u64) -> Result<bool, End> {
    let (play, kinds, end) =
        (search.best().clone(), search.places_by_kind(), search.spent() + frames);
    let (mut rng, inputs) = (Rng::with_seed(search.spent()), play.steps.len());
    // A play that was tried before costs no frames.
    for _ in 0..if inputs > 2 { frames / 4 } else { 0 } {
        let mut most = 4;
        while most < inputs && rng.u8(..5) < 3 {
            most *= 2;
        }
        let count = 1 + below(&mut rng, most.min(inputs - 1));
        let mut places = match rng.u8(..4) {
            0 => {
                let head = below(&mut rng, count);
                Vec::from_iter((0..head).chain(inputs - (count - head)..inputs))
            }
            // A rare kind is more likely to matter.
            _ => Vec::from_iter((1..count).map(|_| {
                let places = &kinds[below(&mut rng, kinds.len())];
                places[below(&mut rng, places.len())]
            })),
        };
        places.push(inputs - 1);
        if search.try_shorter(play.excerpt(&sorted(places)))? {
            return Ok(true);
        }
        if search.spent() >= end {
            break;
        }
    }
    Ok(false)
}

fn sorted(mut places: Vec<usize>) -> Vec<usize> {
    places.sort_unstable();
    places.dedup();
    places
}
