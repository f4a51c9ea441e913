//! Finds out whether a recording still fails in this build.

use crate::crew::Crew;
use crate::error::PlaytestError;
use crate::play::Script;
use crate::recording::Recording;
use crate::shrink::{Check, Found};

/// A play that used to fail goes on for this many frames more, or for its own length if that is more.
const EXTRA_FRAMES: u64 = 1000;

pub fn first_failure(
    crew: &mut Crew,
    recording: &mut Recording,
) -> Result<Option<Found>, PlaytestError> {
    for stretch in &recording.stretches {
        if let Some(found) = Found::in_script(crew, stretch.script.clone(), Check::Everything)? {
            return Ok(Some(found));
        }
    }
    recording.damage.take().map_or(Ok(()), Err)?;
    match recording.stretches.last() {
        Some(last) if recording.has_died || recording.failure.is_some() => {
            delayed_failure(crew, &last.script, recording.failure.as_deref())
        }
        _ => Ok(None),
    }
}

/// A patch may only have put the failure off, so that it needs more time or more of the same inputs.
fn delayed_failure(
    crew: &mut Crew,
    script: &Script,
    old_failure: Option<&str>,
) -> Result<Option<Found>, PlaytestError> {
    let (play, mut waiting, mut repeating) = (&script.play, script.clone(), script.clone());
    waiting.play.frames += play.frames.max(EXTRA_FRAMES);
    let found = Found::in_script(crew, waiting, Check::Ticks)?;
    let Some(old_failure) = old_failure.filter(|_| found.is_none() && !play.steps.is_empty())
    else {
        return Ok(found);
    };
    (0..EXTRA_FRAMES.div_ceil(play.frames))
        .for_each(|_| repeating.play.append(play, 0..play.frames));
    // No player may be able to repeat those inputs, so only the old failure counts, under the rules.
    let words = |text: &str| text.trim().replace(|it: char| it.is_ascii_digit(), "");
    Ok(Found::in_script(crew, repeating, Check::Ticks)?.filter(|found| {
        words(old_failure).ends_with(&words(&found.fault.message))
            && found.exempt.iter().all(|&tag| tag < play.steps.len())
    }))
}
