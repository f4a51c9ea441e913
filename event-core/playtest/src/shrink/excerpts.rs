//! The pass that tries *excerpts*: the last input and a few others, with no waits between them. Such trials
//! are so short that hundreds of them cost less than one trial of a long play.

use fastrand::Rng;

use super::search::{End, Search};
use crate::dice::below;
use crate::play::Play;

/// Tries excerpts at random, mostly short ones. Where each input rolls a die or flips a switch, a removal
/// keeps the failure only by luck, and a short play is as likely to be lucky as a long one.
pub fn gamble(search: &mut Search<'_>, frames: u64) -> Result<bool, End> {
    let (play, kinds, start) = (search.best().clone(), search.places_by_kind(), search.spent);
    let (mut rng, inputs) = (Rng::with_seed(start), play.steps.len());
    // The draws have a limit of their own, since an excerpt that was tried before costs no frames.
    for _ in 0..if inputs > 2 { frames / 4 } else { 0 } {
        let mut most = 4;
        while most < inputs && rng.u8(..5) < 3 {
            most *= 2;
        }
        let mut places = vec![inputs - 1];
        for _ in 0..below(&mut rng, most.min(inputs - 1)) {
            // The kind is drawn first, since an input of a rare kind is more likely to matter.
            let kind = &kinds[below(&mut rng, kinds.len())];
            places.push(kind[below(&mut rng, kind.len())]);
        }
        places.sort_unstable();
        places.dedup();
        let steps = places.into_iter().map(|place| play.steps[place].clone()).collect();
        let excerpt = Play { steps, frames: play.frames }.with_waits(|_| 0);
        if search.try_shorter(excerpt)? || search.spent >= start + frames {
            break;
        }
    }
    Ok(*search.best() != play)
}
