//! Makes a failing play as short and plain as it can.
//!
//! The *best* play is the simplest one known to fail. A *pass* makes simpler candidates from it in one way,
//! such as by removing inputs. A *trial* runs a candidate, which becomes the best play if it fails in the same
//! place. The passes take turns until none makes progress, or until the budget of frames is spent. An input's
//! *place* is its index in a play, and its *tag* is the place that it had before any input was removed.

mod edits;
mod excerpts;
mod ids;
mod removals;
mod search;
mod sums;
mod trial;
mod values;

use std::iter::repeat_n;
use std::sync::Arc;
use std::thread;

use self::search::{End, Search};
pub use self::trial::{Found, find};
use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::{PlaytestError, Result};
use crate::failure::{Failure, Shrinking};
use crate::fault::{FaultKind, Sighting};
use crate::panics::catch;
use crate::play::{Play, Script, Source};
use crate::recording::Recording;
use crate::story::narrate;

/// How often a play is run before its failure counts as one that does not repeat.
const ATTEMPTS: usize = 3;
/// The result is run again as often as these frames allow, but from 4 to 200 times. A failure that depends on
/// the order of a hash set may show in most runs, so a few runs prove little.
const FRAMES_FOR_REPEATS: u64 = 4_000;

pub fn shrink_all(engine: &Arc<Engine>, sightings: &[Sighting]) -> Result<Vec<Failure>> {
    let shares = sightings.chunks(sightings.len().div_ceil(engine.settings.threads).max(1));
    let shrink = |share: &[_]| Vec::from_iter(share.iter().map(|it| shrink_one(engine, it)));
    thread::scope(|scope| {
        let threads = Vec::from_iter(shares.map(|share| scope.spawn(move || shrink(share))));
        threads.into_iter().flat_map(|it| it.join().expect("plays catch their panics")).collect()
    })
}

fn shrink_one(engine: &Arc<Engine>, sighting: &Sighting) -> Result<Failure> {
    let (Sighting { fault, script }, crew) = (sighting, &mut Crew::new(engine, 1));
    // The search gives its inputs no tags, and `part` numbers them.
    let script = &Script { play: script.play.part(0..script.play.frames), ..script.clone() };
    let (whole, is_branch) = (script.whole(), script.origin.source == Source::Branch);
    // The failure may need a game that was never loaded, or else the very load that came before it.
    let scripts = [Some(whole.clone()), whole.afresh(), is_branch.then(|| script.clone())];
    let attempts = if fault.kind == FaultKind::Hang { 0 } else { ATTEMPTS };
    for script in repeat_n(&scripts, attempts).flatten().flatten() {
        match find(crew, script, Some(fault))? {
            Some(mut found) if found.fault.is_same(fault) => {
                // A branch from a player's play is the search's own, unless that player broke a rule.
                let has_room = |steps: &[_]| steps.len() <= engine.settings.inputs_per_frame;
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
    // A play of no frames failed in loading its state, so it needs that state.
    let script = whole.afresh().filter(|it| it.play.frames > 0).unwrap_or(whole);
    narrate(engine, Sighting { fault: fault.clone(), script }, shrinking)
}

fn shrink_found(crew: &mut Crew, found: Found) -> Result<Failure> {
    let mut search = Search::new(crew, found);
    let ending = run_passes(&mut search);
    let Found { fault, script, .. } = search.found;
    let is_same = |found: Found| found.fault.is_same(&fault);
    let mut always_fails = |script: &Script, runs| {
        (0..runs).all(|_| find(crew, script, Some(&fault)).is_ok_and(|it| it.is_some_and(is_same)))
    };
    let repeats = (FRAMES_FOR_REPEATS / script.play.frames.max(1)).clamp(4, 200) as usize;
    let shrinking = match ending {
        // A difference between two games is not expected to repeat.
        Ok(()) if fault.kind == FaultKind::Difference => Shrinking::Finished,
        Ok(()) if always_fails(&script, repeats) => Shrinking::Finished,
        Ok(()) => Shrinking::DoesNotRepeat,
        Err(End::With(shrinking)) => shrinking,
        Err(End::Error(error)) => return Err(error),
    };
    // Trials load a stored copy of a new game, since making one may be slow. The result does without that
    // copy if it can, so that a replay tests the constructor of a later build.
    let is_flaky = shrinking == Shrinking::DoesNotRepeat;
    let afresh = script.afresh().filter(|it| is_flaky || always_fails(it, ATTEMPTS));
    narrate(&crew.engine, Sighting { fault, script: afresh.unwrap_or(script) }, shrinking)
}

fn run_passes(search: &mut Search<'_>) -> Result<(), End> {
    if search.found.fault.kind == FaultKind::Hang {
        return Err(End::With(Shrinking::Skipped));
    }
    excerpts::gamble(search, search.best().frames / 2)?;
    loop {
        let before = search.best().clone();
        // A trial costs as much as it has frames, so the passes that remove the most come first.
        search.try_shorter(before.with_waits(|_| 0))?;
        search.for_each_kind(|search, places| search.try_without(places))?;
        removals::remove_chunks(search)?;
        removals::shorten_waits(search)?;
        search.for_each_kind(|search, places| sums::merge_chunks(search, places, 2))?;
        removals::remove_pairs(search)?;
        excerpts::gamble(search, 40 * search.open_places().len().max(10) as u64)?;
        values::simplify(search)?;
        search.try_play(search.best().spread(), false)?;
        if *search.best() == before {
            return Ok(());
        }
        search.survey_again()?;
    }
}

pub fn shrink_recording(engine: &Arc<Engine>, recording: Recording) -> Result<Option<Failure>> {
    let (crew, mut error) = (&mut Crew::new(engine, 1), recording.damage);
    let stretches = &recording.stretches;
    // A state that this build cannot load matters only if no other leads to a failure.
    let mut search = |crew: &mut _, play: &_, fault: Option<&_>| match find(crew, play, fault) {
        Err(PlaytestError::Recording(it)) => Ok(error.get_or_insert(it)).map(|_| None),
        found => found,
    };
    for (place, stretch) in stretches.iter().enumerate() {
        let Some(mut found) = search(crew, stretch, None)? else { continue };
        if place > 0 && found.fault.kind != FaultKind::Hang {
            // A story from the first state hides nothing, and the loads on the way may not matter.
            let mut play = Play::default();
            play.extend(stretches[..place].iter().chain([&found.script]).map(|it| &it.play));
            let whole = Script { origin: stretches[0].origin.clone(), play };
            let whole = search(crew, &whole, Some(&found.fault))?;
            found = whole.filter(|whole| whole.fault.is_same(&found.fault)).unwrap_or(found);
        }
        return shrink_found(crew, found).map(Some);
    }
    for piece in recording.pieces.iter().skip(1).rev().filter(|piece| piece.play.frames > 0) {
        // If a state already breaks an invariant, an older build is to blame.
        let origin = piece.origin.clone();
        let is_broken = crew.run_one(move |seat| {
            let has_begun = matches!(seat.attempt(|seat| seat.begin(&origin)), Ok(None));
            Ok(has_begun && catch(|| seat.game.check_invariants()).is_err())
        })?;
        if !matches!(is_broken, Ok(true))
            && let Some(found) = search(crew, piece, None)?
        {
            return shrink_found(crew, found).map(Some);
        }
    }
    error.map_or(Ok(None), |error| Err(error.into()))
}
