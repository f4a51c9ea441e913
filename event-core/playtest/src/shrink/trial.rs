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
    /// Returns any failure of the play. If one is `expected`, only the slow checks that it needs are made.
    pub fn in_script(
        crew: &mut Crew,
        script: Script,
        expected: Option<&Fault>,
    ) -> Result<Option<Self>> {
        let expected = expected.cloned();
        let found = crew.run_one(move |seat| Self::survey(seat, &script, expected.as_ref()))?;
        Ok(found.unwrap_or_else(|Sighting { fault, script }| {
            Some(Self { script, fault, ids: Arc::default(), exempt: Arc::default() })
        }))
    }

    fn survey(seat: &mut Seat, script: &Script, expected: Option<&Fault>) -> Result<Option<Self>> {
        let (engine, mut exempt) = (Arc::clone(&seat.engine), HashSet::default());
        let mut survey = Survey::new(&engine.shapes, &script.play);
        let Verdict { play, fault, .. } = run(seat, script, expected, |seat, steps| {
            seat.game.for_each_sent(&mut |sent| survey.see(sent))?;
            for step in steps {
                survey.send(step);
                if !script.origin.source.obeys_rules() && !seat.allows(&step.input, step.tag)? {
                    exempt.insert(step.tag);
                }
            }
            seat.send_all(steps)
        })?;
        let script = Script { origin: script.origin.clone(), play };
        let (ids, exempt) = (Arc::new(survey.finish()), Arc::new(exempt));
        Ok(fault.map(|fault| Self { script, fault, ids, exempt }))
    }

    /// Runs the script as a trial, in which only the exempt inputs may break the rules.
    pub fn run_trial(&self, seat: &mut Seat, mends_ids: bool) -> Result<Verdict> {
        let engine = Arc::clone(&seat.engine);
        let mut mender = mends_ids.then(|| Mender::new(&engine.shapes, &self.ids));
        run(seat, &self.script, Some(&self.fault), |seat, steps| {
            if let Some(mender) = &mut mender {
                seat.game.for_each_sent(&mut |sent| mender.see(sent))?;
            }
            for step in steps {
                let mended = mender.as_mut().map(|mender| mender.mend(step));
                let input = mended.as_ref().unwrap_or(&step.input);
                if self.exempt.contains(&step.tag) || seat.allows(input, step.tag)? {
                    seat.send(input, step.tag);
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
        script
            .play
            .by_frame()
            .try_for_each(|steps| send(seat, steps).and_then(|()| seat.tick()))?;
        seat.check_ending(expected)
    })?;
    let played = Script { origin: script.origin.clone(), play: seat.take_play() };
    let mut ticks = played.play.frames;
    if expected.is_some_and(|fault| fault.kind == FaultKind::Difference) {
        for _ in 0..TWIN_ATTEMPTS {
            let verdict = compare_twins(seat, &played, Duration::ZERO)?;
            ticks += verdict.ticks;
            if verdict.fault.is_some() {
                return Ok(Verdict { ticks, ..verdict });
            }
        }
    }
    Ok(Verdict { play: played.play, fault, ticks })
}
