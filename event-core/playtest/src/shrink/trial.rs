//! Runs one play, and tells how it fails.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;

use super::ids::{Ids, Mender, Survey};
use crate::crew::Crew;
use crate::determinism::compare_twins;
use crate::error::Result;
use crate::fault::{Fault, FaultKind, Sighting, Stop};
use crate::play::{Script, Step};
use crate::seat::{Seat, Verdict};

/// Two hash maps can have the same order by chance, so two games are compared this many times.
const TWIN_ATTEMPTS: usize = 4;

/// Sends the inputs of one frame.
type Feed<'a> = &'a mut dyn FnMut(&mut Seat, &[Step]) -> Result<(), Stop>;

/// A play that fails, with what its first run showed.
pub struct Found {
    pub script: Script,
    pub fault: Fault,
    pub ids: Arc<Ids>,
    /// The tags of the inputs that a player sent although the user's rules do not allow them.
    pub exempt: HashSet<usize>,
}

/// Returns any failure of the play. If one is `expected`, only the slow checks that it needs are made.
pub fn find(crew: &mut Crew, script: &Script, expected: Option<&Fault>) -> Result<Option<Found>> {
    let (script, expected) = (script.clone(), expected.cloned());
    let found = crew.run_one(move |seat| {
        let mut survey = Survey::new(&seat.engine.shapes, &script.play);
        let mut exempt = HashSet::default();
        let verdict = run(seat, &script, expected.as_ref(), &mut |seat, steps| {
            survey.see(seat, steps)?;
            for step in steps {
                if !script.origin.source.obeys_rules() && !seat.allows(&step.input, step.tag)? {
                    exempt.insert(step.tag);
                }
            }
            seat.send_all(steps)
        })?;
        let ids = Arc::new(survey.finish());
        Ok(verdict.fault.map(|fault| Found { script: verdict.script, fault, ids, exempt }))
    })?;
    Ok(found.unwrap_or_else(|Sighting { fault, script }| {
        Some(Found { script, fault, ids: Arc::default(), exempt: HashSet::default() })
    }))
}

/// Runs the script as a trial, in which its ids are mended, and only the exempt inputs may break the rules.
pub fn run_trial(seat: &mut Seat, trial: &Found) -> Result<Verdict> {
    let mut mender = Mender::new(&trial.ids, &trial.script.play);
    run(seat, &trial.script, Some(&trial.fault), &mut |seat, steps| {
        for Step { input, tag, .. } in mender.mend(seat, steps)? {
            if seat.allows(&input, tag)? || trial.exempt.contains(&tag) {
                seat.send(&input, tag);
            }
        }
        Ok(())
    })
}

fn run(seat: &mut Seat, script: &Script, expected: Option<&Fault>, send: Feed) -> Result<Verdict> {
    let fault = seat.attempt(|seat| {
        seat.begin(&script.origin)?;
        for steps in script.play.by_frame() {
            send(seat, steps).and_then(|()| seat.tick())?;
        }
        seat.check_ending(expected)
    })?;
    let mut verdict = seat.take_verdict(fault);
    let needs_twins = expected.is_some_and(|fault| fault.kind == FaultKind::Difference);
    for _ in 0..if needs_twins { TWIN_ATTEMPTS } else { 0 } {
        let compared = compare_twins(seat, &verdict.script, Duration::ZERO)?;
        verdict.ticks += compared.ticks;
        if compared.fault.is_some() {
            return Ok(Verdict { ticks: verdict.ticks, ..compared });
        }
    }
    Ok(verdict)
}
