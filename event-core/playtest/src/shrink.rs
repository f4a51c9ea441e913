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
mod streams;
mod sums;
mod trial;
mod values;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{panic, thread};

use self::search::{End, Search};
pub use self::trial::{Check, Found};
use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::PlaytestError;
use crate::failure::{Failure, Shrinking};
use crate::fault::{FaultKind, Sighting};
use crate::play::{Play, Script, Source, State};
use crate::recording::Recording;
use crate::story::narrate;

/// How often a play is run before its failure counts as one that does not repeat.
const ATTEMPTS: usize = 3;

pub fn shrink_all(
    engine: &Arc<Engine>,
    sightings: &[Sighting],
) -> Result<Vec<Failure>, PlaytestError> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        Vec::from_iter(
            places.map_while(|place| Some((place, shrink_one(engine, sightings.get(place)?)))),
        )
    };
    let mut failures = thread::scope(|scope| {
        let threads = 0..engine.settings.threads.min(sightings.len());
        let threads = Vec::from_iter(threads.map(|_| scope.spawn(take_turns)));
        let joined =
            threads.into_iter().map(|it| it.join().unwrap_or_else(|it| panic::resume_unwind(it)));
        Vec::from_iter(joined.flatten())
    });
    failures.sort_by_key(|&(place, _)| place);
    failures.into_iter().map(|(_, failure)| failure).collect()
}

fn shrink_one(
    engine: &Arc<Engine>,
    Sighting { fault, script }: &Sighting,
) -> Result<Failure, PlaytestError> {
    let (crew, mut scripts) = (&mut Crew::new(engine, 1), vec![script.whole()]);
    // The failure may need a game that was never loaded, or else the very load that came before it.
    if scripts[0].origin.source == Source::NewGame {
        scripts.push(scripts[0].clone());
        scripts[1].origin.state = State::New;
    }
    scripts.extend(script.origin.history.is_some().then(|| script.clone()));
    if fault.kind == FaultKind::Hang {
        return narrate(&crew.engine, scripts[0].clone(), fault.clone(), Shrinking::Skipped);
    }
    for script in std::iter::repeat_n(&scripts, ATTEMPTS).flatten() {
        match Found::in_script(crew, script.clone(), Check::for_fault(fault))? {
            Some(found) if found.fault.is_same(fault) => return shrink_found(crew, found),
            Some(found) if found.fault.kind == FaultKind::Hang => break,
            _ => {}
        }
    }
    let shrinking = if fault.kind == FaultKind::Difference {
        Shrinking::Skipped
    } else {
        Shrinking::DoesNotRepeat
    };
    narrate(&crew.engine, scripts[0].clone(), fault.clone(), shrinking)
}

fn shrink_found(crew: &mut Crew, found: Found) -> Result<Failure, PlaytestError> {
    let mut search = Search::new(crew, found);
    let shrinking = match run_passes(&mut search) {
        Ok(()) => Shrinking::Finished,
        Err(End::With(shrinking)) => shrinking,
        Err(End::Error(error)) => return Err(error),
    };
    narrate(&search.engine, search.found.script, search.found.fault, shrinking)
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
        search.survey_again()?;
        search.for_each_kind(|search, places| sums::merge_chunks(search, places, 2))?;
        removals::remove_pairs(search)?;
        excerpts::gamble(search, 40 * search.open_places().len().max(10) as u64)?;
        values::simplify(search)?;
        if *search.best() == before {
            return search.check_repeats();
        }
    }
}

pub fn shrink_recording(
    engine: &Arc<Engine>,
    recording: Recording,
) -> Result<Option<Failure>, PlaytestError> {
    let (crew, mut error) = (&mut Crew::new(engine, 1), recording.damage.map(PlaytestError::from));
    let stretches = &recording.stretches;
    // A state that this build cannot load matters only if no other leads to a failure.
    let mut search =
        |crew: &mut Crew, script: Script, check| match Found::in_script(crew, script, check) {
            Err(unloadable @ PlaytestError::Recording(_)) => {
                Ok(error.get_or_insert(unloadable)).map(|_| None)
            }
            result => result,
        };
    for (place, stretch) in stretches.iter().enumerate() {
        let Some(mut found) = search(crew, stretch.script.clone(), Check::Everything)? else {
            continue;
        };
        if place > 0 && found.fault.kind != FaultKind::Hang {
            // A story from the first state hides nothing, and the loads on the way may not matter.
            let mut play = Play::default();
            let earlier = stretches[..place].iter().map(|stretch| &stretch.script.play);
            earlier.chain([&found.script.play]).for_each(|part| play.append(part, 0..part.frames));
            let whole = Script { origin: stretches[0].script.origin.clone(), play };
            let whole = search(crew, whole, Check::for_fault(&found.fault))?;
            found = whole.filter(|whole| whole.fault.is_same(&found.fault)).unwrap_or(found);
        }
        return shrink_found(crew, found).map(Some);
    }
    for piece in stretches.iter().rev().flat_map(|stretch| stretch.pieces()) {
        if let Some(found) = search(crew, piece, Check::FromSoundState)? {
            return shrink_found(crew, found).map(Some);
        }
    }
    error.map_or(Ok(None), Err)
}
