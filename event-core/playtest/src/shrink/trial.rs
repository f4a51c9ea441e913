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

/// A play that fails, with what its first run showed.
pub struct Found {
    pub script: Script,
    pub fault: Fault,
    pub ids: Arc<Ids>,
    /// The tags of the inputs that a player sent although the user's rules do not allow them.
    pub exempt: Arc<HashSet<usize>>,
}

impl Found {
    /// Returns any failure of the play. If it should be `like` a known one, the slow checks for others are skipped.
    pub fn in_script(
        crew: &mut Crew,
        script: &Script,
        like: Option<&Fault>,
    ) -> Result<Option<Self>> {
        let (script, expected) = (script.clone(), like.cloned());
        let found = crew.run_one(move |seat| Self::survey(seat, &script, expected.as_ref()))?;
        Ok(found.unwrap_or_else(|Sighting { fault, script }| {
            Some(Self { script, fault, ids: Arc::default(), exempt: Arc::default() })
        }))
    }

    fn survey(seat: &mut Seat, script: &Script, expected: Option<&Fault>) -> Result<Option<Self>> {
        let mut survey = Survey::new(&seat.engine.shapes, &script.play);
        let mut exempt = HashSet::default();
        let Verdict { script, fault, .. } = run(seat, script, expected, |seat, steps| {
            survey.see(seat, steps)?;
            for step in steps {
                if !script.origin.source.obeys_rules() && !seat.allows(&step.input, step.tag)? {
                    exempt.insert(step.tag);
                }
            }
            seat.send_all(steps)
        })?;
        let (ids, exempt) = (Arc::new(survey.finish()), Arc::new(exempt));
        Ok(fault.map(|fault| Self { script, fault, ids, exempt }))
    }

    /// Runs the script as a trial, in which its ids are mended, and only the exempt inputs may break the rules.
    pub fn run_trial(&self, seat: &mut Seat) -> Result<Verdict> {
        let mut mender = Mender::new(&self.ids, &self.script.play);
        run(seat, &self.script, Some(&self.fault), |seat, steps| {
            for Step { input, tag, .. } in mender.mend(seat, steps)? {
                if self.exempt.contains(&tag) || seat.allows(&input, tag)? {
                    seat.send(&input, tag);
                }
            }
            Ok(())
        })
    }
}

impl From<Found> for Sighting {
    fn from(Found { fault, script, .. }: Found) -> Self {
        Self { fault, script }
    }
}

fn run(
    seat: &mut Seat,
    script: &Script,
    expected: Option<&Fault>,
    mut send: impl FnMut(&mut Seat, &[Step]) -> Result<(), Stop>,
) -> Result<Verdict> {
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
