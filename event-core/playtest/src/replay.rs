//! Finds out whether a recording still fails in this build.

use std::iter::repeat_n;
use std::sync::Arc;

use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::PlaytestResult;
use crate::fault::Sighting;
use crate::recording::RecordedPlays;
use crate::shrink::{FailingPlay, find, find_doubts, find_recorded};

/// When a recording of a failure no longer fails, the game runs for this many more frames in case the
/// failure was only delayed. If the play has more frames than this, it gets that many more instead.
const EXTRA_FRAMES: u64 = 1000;

/// Plays the recording, and returns its first failure. Damage to the recording is an error only if the
/// readable part does not fail.
pub fn first_failure(
    engine: &Arc<Engine>,
    recording: &mut RecordedPlays,
) -> PlaytestResult<Option<Sighting>> {
    let crew = &mut Crew::new(engine, 1);
    for stretch in &recording.stretches {
        if let Some(found) = find_recorded(crew, stretch, recording.is_flaky)? {
            return Ok(Some(found.into()));
        }
    }
    recording.damage.take().map_or(Ok(()), Err)?;
    Ok(delayed_failure(crew, recording)?.map(Sighting::from))
}

/// Checks whether a fix has only delayed the failure that the recording ended in. It plays the part after
/// the recording's last load or restart, first with idle frames added, and then with its inputs repeated.
fn delayed_failure(
    crew: &mut Crew,
    recording: &RecordedPlays,
) -> PlaytestResult<Option<FailingPlay>> {
    let has_failed = recording.has_died || recording.failure.is_some();
    let Some(last) = recording.stretches.last().filter(|_| has_failed) else { return Ok(None) };
    let play = &last.play;
    let mut waiting = last.clone();
    waiting.play.frames += play.frames.max(EXTRA_FRAMES);
    let found = find(crew, &waiting, None)?;
    let may_repeat = found.is_none() && !play.steps.is_empty();
    let Some(old_failure) = recording.failure.as_ref().filter(|_| may_repeat) else {
        return Ok(found);
    };
    let mut repeating = last.clone();
    repeating.play.extend(repeat_n(play, EXTRA_FRAMES.div_ceil(play.frames) as usize));
    // A real player might be unable to repeat these inputs. So a failure counts only if it has the original
    // message (ignoring digits), and the rules allowed all of the repeated inputs.
    let words = |text: &str| text.trim().replace(|it: char| it.is_ascii_digit(), "");
    let is_original = |tag: &usize| *tag < play.steps.len();
    let found = find(crew, &repeating, None)?.filter(|found| {
        words(old_failure).ends_with(&words(&found.fault.message))
            && found.exempt.iter().all(is_original)
    });
    let Some(found) = found else { return Ok(None) };
    let Some(doubts) = find_doubts(crew, &found.script)? else { return Ok(None) };
    let has_no_doubt = doubts.inputs.iter().all(|(tag, _)| is_original(tag));
    // With one input in each frame, the same failure may come before the last inputs have had their turn.
    let fails_legally = doubts.refused.iter().all(is_original)
        && doubts.fault.is_some_and(|fault| fault.is_same(&found.fault));
    Ok((has_no_doubt || fails_legally).then_some(found))
}
