//! Makes a failing play as short and plain as it can, by trying simpler ones.

mod edits;
mod guesses;
mod ids;
mod removals;
mod search;
mod simplicity;
mod sums;
mod trial;
mod values;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{panic, thread};

use self::search::Search;
use self::trial::{Check, Found};
use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::PlaytestError;
use crate::failure::{Failure, Shrinking};
use crate::fault::{FaultKind, Sighting};
use crate::play::{Play, Script};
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
    Sighting { fault, scripts }: &Sighting,
) -> Result<Failure, PlaytestError> {
    let crew = &mut Crew::new(engine, 1);
    if fault.kind == FaultKind::Hang {
        return narrate(&crew.engine, scripts[0].clone(), fault.clone(), Shrinking::Skipped);
    }
    for script in std::iter::repeat_n(scripts, ATTEMPTS).flatten() {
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
    let (found, shrinking) = match found.fault.kind {
        FaultKind::Hang => (found, Shrinking::Skipped),
        _ => Search::run(crew, found)?,
    };
    narrate(&crew.engine, found.script, found.fault, shrinking)
}

pub fn replay_recording(
    engine: &Arc<Engine>,
    recording: Recording,
) -> Result<Option<Failure>, PlaytestError> {
    let crew = &mut Crew::new(engine, 1);
    for stretch in recording.stretches {
        if let Some(found) = Found::in_script(crew, stretch.script, Check::Save)? {
            return narrate(&crew.engine, found.script, found.fault, Shrinking::Skipped).map(Some);
        }
    }
    recording.damage.map_or(Ok(None), |damage| Err(damage.into()))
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
        let Some(mut found) = search(crew, stretch.script.clone(), Check::Save)? else { continue };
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
