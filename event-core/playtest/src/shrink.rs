//! Makes a failing play as short and simple as possible.
//!
//! The *best* play is the simplest one that is known to fail. A *pass* derives simpler candidates from it
//! in one way, such as by removing inputs. A *trial* runs one candidate, which becomes the best play if it
//! fails with the same fault. The passes take turns until none of them makes progress, or the budget of
//! frames is spent.
//!
//! An input's *place* is its current index in a play. Its *tag* is the index that it had before any input
//! was removed. A *wait* is a run of frames with no input.
//!
//! `shrinker` holds the best play and the budget, and `trial` runs a candidate. The passes are in
//! `excerpts`, `removals`, `sums` and `values`, and use `edits` to build their candidates. `ids` updates
//! the ids in inputs when a removal has changed them.

mod edits;
mod excerpts;
mod ids;
mod removals;
mod shrinker;
mod sums;
mod trial;
mod values;

use std::iter::repeat_n;
use std::sync::Arc;
use std::thread;

use self::shrinker::{End, Shrinker};
pub use self::trial::{FailingPlay, find, find_doubts, find_recorded};
use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::{PlaytestError, PlaytestResult};
use crate::failure::{Failure, Shrinking};
use crate::fault::{FaultKind, Sighting};
use crate::panics::catch;
use crate::play::{OriginSource, Play, PlayStep, Script};
use crate::recording::RecordedPlays;
use crate::story::narrate;

/// How many times a play is run to reproduce its failure, before the failure counts as one that does not
/// repeat.
const ATTEMPTS: usize = 3;
/// The budget of frames for checking that a shrunk play fails every time. The play is repeated as often as
/// fits in this budget, but at least 4 and at most 200 times. A few runs would prove little, because a
/// failure that depends on the order of a hash set may still happen in most runs.
const FRAMES_FOR_REPEATS: u64 = 4_000;

/// Shrinks each fault's play, on several threads. The failures are returned in the order of `sightings`.
pub fn shrink_all(engine: &Arc<Engine>, sightings: &[Sighting]) -> PlaytestResult<Vec<Failure>> {
    let shares = sightings.chunks(sightings.len().div_ceil(engine.settings.threads).max(1));
    let shrink = |share: &[_]| Vec::from_iter(share.iter().map(|it| shrink_one(engine, it)));
    thread::scope(|scope| {
        let threads = Vec::from_iter(shares.map(|share| scope.spawn(move || shrink(share))));
        threads.into_iter().flat_map(|it| it.join().expect("plays catch their panics")).collect()
    })
}

/// Reproduces a fault that the search found, and shrinks its play. If it cannot be reproduced, the play is
/// returned unshrunk.
fn shrink_one(engine: &Arc<Engine>, sighting: &Sighting) -> PlaytestResult<Failure> {
    let Sighting { fault, script } = sighting;
    let crew = &mut Crew::new(engine, 1);
    // The search leaves every input's `tag` at 0, but shrinking needs it to be the input's index. Copying
    // the play with `part` sets that.
    let script = &Script { play: script.play.part(0..script.play.frames), ..script.clone() };
    let whole = script.whole();
    let is_branch = script.origin.source == OriginSource::Branch;
    // Try up to three starts: the play's first state, a game freshly made by the user's closure, and the
    // restore point that the search continued from. The failure may happen only in a game that was never
    // loaded, or only after that particular load.
    let scripts = [Some(whole.clone()), whole.with_fresh_game(), is_branch.then(|| script.clone())];
    let attempts = if fault.kind == FaultKind::Hang { 0 } else { ATTEMPTS };
    for script in repeat_n(&scripts, attempts).flatten().flatten() {
        match find(crew, script, Some(fault))? {
            Some(mut found) if found.fault.is_same(fault) => {
                // The search may have branched off a real player's recording. If all inputs obey the rules
                // anyway, mark the play as the search's own, so that the rules apply when it is replayed.
                let has_room = |steps: &[PlayStep]| {
                    engine.fits_in_a_frame(steps.iter().map(|step| step.input.index))
                };
                if is_branch && found.exempt.is_empty() && script.play.by_frame().all(has_room) {
                    found.script = found.script.under_rules();
                }
                return shrink_found(crew, found);
            }
            Some(found) if found.fault.kind == FaultKind::Hang => break,
            _ => {}
        }
    }
    let is_skipped = matches!(fault.kind, FaultKind::Hang | FaultKind::Difference);
    let shrinking = if is_skipped { Shrinking::Skipped } else { Shrinking::DoesNotRepeat };
    // A play with no frames failed while loading its state, so it must keep that state and not start from a
    // new game.
    let script = whole.with_fresh_game().filter(|it| it.play.frames > 0).unwrap_or(whole);
    narrate(engine, Sighting { fault: fault.clone(), script }, shrinking)
}

/// Shrinks a play that has just been seen to fail, and checks that the result fails every time.
fn shrink_found(crew: &mut Crew, found: FailingPlay) -> PlaytestResult<Failure> {
    let mut shrinker = Shrinker::new(crew, found);
    let ending = run_passes(&mut shrinker);
    let FailingPlay { fault, script, .. } = shrinker.found;
    let is_same = |found: FailingPlay| found.fault.is_same(&fault);
    let mut always_fails = |script: &Script, runs| {
        (0..runs).all(|_| find(crew, script, Some(&fault)).is_ok_and(|it| it.is_some_and(is_same)))
    };
    let repeats = (FRAMES_FOR_REPEATS / script.play.frames.max(1)).clamp(4, 200) as usize;
    let shrinking = match ending {
        // A difference between two games may depend on chance, so it does not have to repeat every time.
        Ok(()) if fault.kind == FaultKind::Difference => Shrinking::Finished,
        Ok(()) if always_fails(&script, repeats) => Shrinking::Finished,
        Ok(()) => Shrinking::DoesNotRepeat,
        Err(End::With(shrinking)) => shrinking,
        Err(End::Error(error)) => return Err(error),
    };
    // Trials load a restore point of the new game, because making a game may be slow. If the failure also
    // happens in a freshly made game, start the result from that, so that replaying it in a later build
    // tests that build's constructor too.
    let is_flaky = shrinking == Shrinking::DoesNotRepeat;
    let afresh = script.with_fresh_game().filter(|it| is_flaky || always_fails(it, ATTEMPTS));
    narrate(&crew.engine, Sighting { fault, script: afresh.unwrap_or(script) }, shrinking)
}

/// Runs each way of simplifying the play in turn, again and again, until a whole round finds no simpler
/// play that fails.
fn run_passes(shrinker: &mut Shrinker<'_>) -> Result<(), End> {
    if shrinker.found.fault.kind == FaultKind::Hang {
        return Err(End::With(Shrinking::Skipped));
    }
    shrinker.doubts = shrinker.doubts_of(&shrinker.found.script.clone())?;
    excerpts::try_random_excerpts(shrinker, shrinker.best().frames / 2)?;
    loop {
        let before = shrinker.best().clone();
        // The cost of a trial is its number of frames, so the passes that remove the most frames come
        // first.
        shrinker.try_shorter(before.with_waits(|_| 0))?;
        shrinker.for_each_kind(|shrinker, places| shrinker.try_without(places))?;
        removals::remove_chunks(shrinker)?;
        removals::shorten_waits(shrinker)?;
        shrinker.for_each_kind(|shrinker, places| sums::merge_chunks(shrinker, places, 2))?;
        removals::remove_pairs(shrinker)?;
        excerpts::try_random_excerpts(shrinker, 40 * shrinker.open_places().len().max(10) as u64)?;
        values::simplify(shrinker)?;
        shrinker.try_play(shrinker.best().spread(), false)?;
        if *shrinker.best() == before {
            return Ok(());
        }
        shrinker.survey_again()?;
    }
}

/// Finds the first failure in a recording, and shrinks it. It plays each stretch between loads first. If
/// none of them fails, it tries each checkpoint, starting with the latest.
pub fn shrink_recording(
    engine: &Arc<Engine>,
    recording: RecordedPlays,
) -> PlaytestResult<Option<Failure>> {
    let crew = &mut Crew::new(engine, 1);
    let mut error = recording.damage;
    let stretches = &recording.stretches;
    // If this build cannot load one of the states, remember the error and go on. It is returned only if no
    // other state leads to a failure.
    let mut defer_error = |result: PlaytestResult<Option<FailingPlay>>| match result {
        Err(PlaytestError::Recording(it)) => Ok(error.get_or_insert(it)).map(|_| None),
        found => found,
    };
    for (place, stretch) in stretches.iter().enumerate() {
        let found = defer_error(find_recorded(crew, stretch, recording.is_flaky))?;
        let Some(mut found) = found else { continue };
        if place > 0 && found.fault.kind != FaultKind::Hang {
            // Try all inputs from the recording's first state, without the loads in between. The loads may
            // not matter, and a play from the start is easier to understand.
            let mut play = Play::default();
            play.extend(stretches[..place].iter().chain([&found.script]).map(|it| &it.play));
            let whole = Script { origin: stretches[0].origin.clone(), play };
            let whole = defer_error(find(crew, &whole, Some(&found.fault)))?;
            found = whole.filter(|whole| whole.fault.is_same(&found.fault)).unwrap_or(found);
        }
        return shrink_found(crew, found).map(Some);
    }
    for piece in recording.pieces.iter().skip(1).rev().filter(|piece| piece.play.frames > 0) {
        // Skip a checkpoint that already breaks an invariant. The build that recorded it caused that, and
        // not the inputs that follow.
        let origin = piece.origin.clone();
        let is_broken = crew.run_one(move |seat| {
            let has_begun = matches!(seat.attempt(|seat| seat.begin(&origin)), Ok(None));
            Ok(has_begun && catch(|| seat.game.check_invariants()).is_err())
        })?;
        if !matches!(is_broken, Ok(true))
            && let Some(found) = defer_error(find(crew, piece, None))?
        {
            return shrink_found(crew, found).map(Some);
        }
    }
    error.map_or(Ok(None), |error| Err(error.into()))
}
