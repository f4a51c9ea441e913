//! Runs one play for the shrinker or for a replay, and reports whether and how it fails.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;

use super::ids::{Ids, Mender, Survey};
use crate::crew::Crew;
use crate::determinism::compare_twins;
use crate::error::PlaytestResult;
use crate::fault::{FaultKind, GameFault, Sighting, Stop};
use crate::play::{EncodedInput, Play, PlayStep, Script};
use crate::seat::{Seat, Verdict};

/// When a failure of determinism is reproduced or shrunk, how many times a play is compared with its
/// repetitions in other games. Once is not enough, because two hash maps can have the same order by chance.
const TWIN_ATTEMPTS: usize = 4;
/// The budget of frames for replaying a failure that did not happen on every run. The play is repeated as
/// often as fits in this budget, but at least 10 and at most 200 times.
const FRAMES_FOR_FLAKY_PLAY: u64 = 100_000;

/// A callback that sends the inputs of one frame.
type SendInputs<'a> = &'a mut dyn FnMut(&mut Seat, &[PlayStep]) -> Result<(), Stop>;

/// A play that fails, with what is needed to shrink it.
pub struct FailingPlay {
    pub script: Script,
    pub fault: GameFault,
    /// Which events announced the ids that the play's inputs use.
    pub ids: Arc<Ids>,
    /// The tags of the inputs that a real player sent even though the user's rules refuse them. They may
    /// stay in the play.
    pub exempt: HashSet<usize>,
}

impl From<FailingPlay> for Sighting {
    fn from(FailingPlay { fault, script, .. }: FailingPlay) -> Self {
        Self { fault, script }
    }
}

/// Runs a script from a recording, and returns its failure if it has one. If the recording says that its
/// failure `is_flaky`, one run may pass by luck, so the script is run many times.
pub fn find_recorded(
    crew: &mut Crew,
    script: &Script,
    is_flaky: bool,
) -> PlaytestResult<Option<FailingPlay>> {
    let repeats = (FRAMES_FOR_FLAKY_PLAY / script.play.frames.max(1)).clamp(10, 200);
    let runs = if is_flaky { repeats } else { 1 };
    (0..runs).find_map(|_| find(crew, script, None).transpose()).transpose()
}

/// Runs a script, and returns its failure if it has one, even if that is not the `expected` one. `expected`
/// only selects which slow checks are made: those that could find that fault.
pub fn find(
    crew: &mut Crew,
    script: &Script,
    expected: Option<&GameFault>,
) -> PlaytestResult<Option<FailingPlay>> {
    let script = script.clone();
    let expected = expected.cloned();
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
        Ok(verdict.fault.map(|fault| FailingPlay { script: verdict.script, fault, ids, exempt }))
    })?;
    Ok(found.unwrap_or_else(|Sighting { fault, script }| {
        Some(FailingPlay { script, fault, ids: Arc::default(), exempt: HashSet::default() })
    }))
}

/// Runs a candidate of the shrinker. The ids in its inputs are updated as `trial.ids` describes, and an
/// input that the rules refuse is left out unless it is in `trial.exempt`.
pub fn run_trial(seat: &mut Seat, trial: &FailingPlay) -> PlaytestResult<Verdict> {
    let mut mender = Mender::new(&trial.ids, &trial.script.play);
    run(seat, &trial.script, Some(&trial.fault), &mut |seat, steps| {
        for PlayStep { input, tag, .. } in mender.mend(seat, steps)? {
            if seat.allows(&input, tag)? || trial.exempt.contains(&tag) {
                seat.send(&input, tag);
            }
        }
        Ok(())
    })
}

/// The inputs of a play that may be illegal only because of an earlier input in their frame.
#[derive(Default)]
pub struct Doubts {
    /// Each such input, with its tag.
    pub inputs: HashSet<(usize, EncodedInput)>,
    /// The tags of the inputs that the rules refused when each had a frame of its own.
    pub refused: Vec<usize>,
    /// How the game failed when each input had a frame of its own, if it did.
    pub fault: Option<GameFault>,
    /// How many ticks it took to find them.
    pub ticks: u64,
}

/// Finds the inputs that an earlier input of the same frame may have made illegal. Returns `None` if the
/// game hangs.
///
/// A recording can have a frame with more inputs than the search would put in one. The rules see only the
/// state before that frame, so they would allow two purchases with the gold for one. This therefore plays the
/// inputs of each such frame one frame each, and asks the rules again. An input stays in doubt if they refuse
/// it, or if the game fails before its turn.
pub fn find_doubts(crew: &mut Crew, script: &Script) -> PlaytestResult<Option<Doubts>> {
    let engine = &crew.engine;
    let mut play = Play::default();
    let mut inputs = HashSet::default();
    for steps in script.play.by_frame() {
        let fits = engine.fits_in_a_frame(steps.iter().map(|step| step.input.index));
        for (nth, step) in steps.iter().enumerate() {
            if nth > 0 && !fits {
                play.frames += 1;
                inputs.insert((step.tag, step.input.clone()));
            }
            play.steps.push(PlayStep { frame: play.frames, ..step.clone() });
        }
        play.frames += 1;
    }
    if inputs.is_empty() || !engine.has_rules() {
        return Ok(Some(Doubts::default()));
    }
    let script = Script { origin: script.origin.clone(), play };
    let doubts = crew.run_one(move |seat| {
        let mut inputs = inputs.clone();
        let mut refused = Vec::new();
        let verdict = run(seat, &script, None, &mut |seat, steps| {
            for PlayStep { input, tag, .. } in steps {
                if seat.allows(input, *tag)? {
                    inputs.remove(&(*tag, input.clone()));
                } else {
                    refused.push(*tag);
                }
                seat.send(input, *tag);
            }
            Ok(())
        })?;
        Ok(Doubts { inputs, refused, fault: verdict.fault, ticks: verdict.ticks })
    })?;
    Ok(doubts.ok())
}

/// Plays a script, and calls `send` to send each frame's inputs. If the `expected` fault is a difference
/// between two runs, it also runs the determinism check on the play.
fn run(
    seat: &mut Seat,
    script: &Script,
    expected: Option<&GameFault>,
    send: SendInputs,
) -> PlaytestResult<Verdict> {
    let fault = seat.attempt(|seat| {
        seat.begin(&script.origin)?;
        for steps in script.play.by_frame() {
            send(seat, steps).and_then(|()| seat.tick())?;
        }
        seat.check_ending(expected)
    })?;
    let mut verdict = seat.take_verdict(fault);
    let needs_twins = expected.is_some_and(|fault| fault.kind == FaultKind::Difference);
    let attempts = if needs_twins { TWIN_ATTEMPTS } else { 0 };
    for _ in 0..attempts {
        let compared = compare_twins(seat, &verdict.script, Duration::ZERO)?;
        verdict.ticks += compared.ticks;
        if compared.fault.is_some() {
            return Ok(Verdict { ticks: verdict.ticks, ..compared });
        }
    }
    Ok(verdict)
}
