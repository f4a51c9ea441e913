//! Finds out whether a recording still fails in this build.

use std::iter::repeat_n;
use std::sync::Arc;

use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::Result;
use crate::fault::Sighting;
use crate::recording::Recording;
use crate::shrink::{Found, find};

/// A play that used to fail goes on for this many frames more, or for its own length if that is more.
const EXTRA_FRAMES: u64 = 1000;
/// A play that did not fail each time is run as often as these frames allow, but from 10 to 200 times.
const FRAMES_FOR_LUCK: u64 = 100_000;

pub fn first_failure(engine: &Arc<Engine>, recording: &mut Recording) -> Result<Option<Sighting>> {
    let crew = &mut Crew::new(engine, 1);
    for stretch in &recording.stretches {
        let repeats = (FRAMES_FOR_LUCK / stretch.play.frames.max(1)).clamp(10, 200);
        for _ in 0..if recording.is_flaky { repeats } else { 1 } {
            if let Some(Found { fault, script, .. }) = find(crew, stretch, None)? {
                return Ok(Some(Sighting { fault, script }));
            }
        }
    }
    recording.damage.take().map_or(Ok(()), Err)?;
    let found = delayed_failure(crew, recording)?;
    Ok(found.map(|Found { fault, script, .. }| Sighting { fault, script }))
}

/// A patch may only have put the failure off, so that it needs more time or more of the same inputs.
fn delayed_failure(crew: &mut Crew, recording: &Recording) -> Result<Option<Found>> {
    let has_failed = recording.has_died || recording.failure.is_some();
    let Some(last) = recording.stretches.last().filter(|_| has_failed) else { return Ok(None) };
    let (play, mut waiting) = (&last.play, last.clone());
    waiting.play.frames += play.frames.max(EXTRA_FRAMES);
    let found = find(crew, &waiting, None)?;
    let may_repeat = found.is_none() && !play.steps.is_empty();
    let Some(old_failure) = recording.failure.as_ref().filter(|_| may_repeat) else {
        return Ok(found);
    };
    let mut repeating = last.clone();
    repeating.play.extend(repeat_n(play, EXTRA_FRAMES.div_ceil(play.frames) as usize));
    // No player may be able to repeat those inputs, so only the old failure counts, under the rules.
    let words = |text: &str| text.trim().replace(|it: char| it.is_ascii_digit(), "");
    Ok(find(crew, &repeating, None)?.filter(|found| {
        words(old_failure).ends_with(&words(&found.fault.message))
            && found.exempt.iter().all(|&tag| tag < play.steps.len())
    }))
}
