//! Runs one play, and tells how it fails.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;

use super::ids::{Ids, Mender, Survey};
use crate::crew::Crew;
use crate::determinism::compare_twins;
use crate::error::PlaytestError;
use crate::fault::{Fault, FaultKind, Sighting, Stage, Stop};
use crate::panics::catch;
use crate::play::Script;
use crate::seat::{Seat, Verdict};

/// Two hash maps can have the same order by chance, so two games are compared this many times.
const TWIN_ATTEMPTS: usize = 4;

/// What a play must pass. Under each check, no tick and no invariant may panic.
#[derive(Clone, Copy, PartialEq)]
pub enum Check {
    Ticks,
    /// It must be possible to save the last state.
    Save,
    /// As `Save`, and no thread or job that a tick started may panic later.
    Everything,
    /// Two games that get the same inputs must stay equal.
    Twins,
    /// The play passes if its first state already breaks an invariant, since an older build is to blame.
    FromSoundState,
}

impl Check {
    pub fn for_fault(fault: &Fault) -> Self {
        match (fault.kind, fault.stage) {
            (FaultKind::Difference, _) => Self::Twins,
            (FaultKind::Unrecordable, _) | (_, Stage::Save) => Self::Save,
            (_, Stage::OtherThread) => Self::Everything,
            _ => Self::Ticks,
        }
    }

    fn finish(
        self,
        seat: &mut Seat,
        script: &Script,
        fault: Option<Fault>,
    ) -> Result<Verdict, PlaytestError> {
        let fault = match (fault, self) {
            (None, Self::Save) => seat.attempt(|seat| seat.check_save())?,
            (None, Self::Everything) => {
                seat.attempt(|seat| seat.finish_other_threads().and_then(|()| seat.check_save()))?
            }
            (fault, _) => fault,
        };
        let played = Script { origin: script.origin.clone(), play: seat.take_play() };
        let mut ticks = played.play.frames;
        for _ in 0..if self == Self::Twins { TWIN_ATTEMPTS } else { 0 } {
            let verdict = compare_twins(seat, &played, Duration::ZERO)?;
            ticks += verdict.ticks;
            if verdict.fault.is_some() {
                return Ok(Verdict { ticks, ..verdict });
            }
        }
        Ok(Verdict { play: played.play, fault, ticks })
    }
}

/// A play that fails, with what its first run showed.
pub struct Found {
    pub script: Script,
    pub fault: Fault,
    pub ids: Arc<Ids>,
    /// The tags of the inputs that a player sent although the user's rules do not allow them.
    pub exempt: Arc<HashSet<usize>>,
}

impl Found {
    pub fn in_script(
        crew: &mut Crew,
        script: Script,
        check: Check,
    ) -> Result<Option<Self>, PlaytestError> {
        Ok(crew
            .run_one(script, move |seat, script| Self::survey(seat, script, check))?
            .unwrap_or_else(|Sighting { fault, script }| {
                Some(Self { script, fault, ids: Arc::default(), exempt: Arc::default() })
            }))
    }

    fn survey(
        seat: &mut Seat,
        script: &Script,
        check: Check,
    ) -> Result<Option<Self>, PlaytestError> {
        let engine = Arc::clone(&seat.engine);
        let (mut survey, mut exempt) =
            (Survey::new(&engine.shapes, &script.play), HashSet::default());
        let fault = seat.attempt(|seat| {
            seat.begin(&script.origin)?;
            if check == Check::FromSoundState && catch(|| seat.game.check_invariants()).is_err() {
                return Ok(());
            }
            for steps in script.play.by_frame() {
                seat.game.for_each_sent(&mut |sent| survey.see(sent))?;
                for step in steps {
                    survey.send(step);
                    exempt.extend((!seat.allows(&step.input, step.tag)?).then_some(step.tag));
                }
                seat.send_all(steps);
                seat.tick()?;
            }
            Ok(())
        })?;
        let Verdict { play, fault, .. } = check.finish(seat, script, fault)?;
        Ok(fault.map(|fault| {
            let script = Script { origin: script.origin.clone(), play };
            Self { script, fault, ids: Arc::new(survey.finish()), exempt: Arc::new(exempt) }
        }))
    }
}

pub struct Trial {
    pub script: Script,
    pub check: Check,
    pub exempt: Arc<HashSet<usize>>,
    /// The ids to mend. With `None`, each input is sent as it is.
    pub ids: Option<Arc<Ids>>,
}

impl Trial {
    pub fn run(seat: &mut Seat, trial: &Self) -> Result<Verdict, PlaytestError> {
        let fault = seat.attempt(|seat| trial.play(seat))?;
        trial.check.finish(seat, &trial.script, fault)
    }

    fn play(&self, seat: &mut Seat) -> Result<(), Stop> {
        let engine = Arc::clone(&seat.engine);
        let mut mender = self.ids.as_ref().map(|ids| Mender::new(&engine.shapes, ids));
        seat.begin(&self.script.origin)?;
        for steps in self.script.play.by_frame() {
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
            seat.tick()?;
        }
        Ok(())
    }
}
