//! The shrinking pass that tries *excerpts*: the last input and a few others, with no idle frames between
//! them. These candidates are so short that hundreds of them cost less than one trial of a long play.

use fastrand::Rng;

use super::shrinker::{End, Shrinker};
use crate::dice::below;
use crate::play::Play;

/// Tries random excerpts of the best play, mostly short ones, until one fails or about `frames` frames are
/// spent. Returns whether the best play changed.
///
/// This helps where each input advances a random generator or toggles something. Removing inputs then keeps
/// the failure only by luck, and a short candidate is as likely to be lucky as a long one.
pub fn try_random_excerpts(shrinker: &mut Shrinker<'_>, frames: u64) -> Result<bool, End> {
    let play = shrinker.best().clone();
    let kinds = shrinker.places_by_kind();
    let start = shrinker.spent;
    let mut rng = Rng::with_seed(start);
    let inputs = play.steps.len();
    // Limit the number of attempts as well as the frames. An excerpt that was already tried costs no
    // frames, so the loop might otherwise never end.
    let attempts = if inputs > 2 { frames / 4 } else { 0 };
    for _ in 0..attempts {
        let mut most = 4;
        while most < inputs && rng.u8(..5) < 3 {
            most *= 2;
        }
        let mut places = vec![inputs - 1];
        for _ in 0..below(&mut rng, most.min(inputs - 1)) {
            // Pick a kind first and then one of its inputs. This favors the inputs of rare kinds, which are
            // more likely to matter.
            let kind = &kinds[below(&mut rng, kinds.len())];
            places.push(kind[below(&mut rng, kind.len())]);
        }
        places.sort_unstable();
        places.dedup();
        let steps = places.into_iter().map(|place| play.steps[place].clone()).collect();
        let excerpt = Play { steps, frames: play.frames }.with_waits(|_| 0);
        if shrinker.try_shorter(excerpt)? || shrinker.spent >= start + frames {
            break;
        }
    }
    Ok(*shrinker.best() != play)
}
