//! A *job* is the unit of work that a worker thread gets. It plays runs from one corpus entry, and from the
//! states that those runs reach.

use std::sync::Arc;

use super::corpus::{Corpus, CorpusEntry, HOPELESS};
use super::observer::Feature;
use super::run::{Ending, Runs};
use super::statistics::Statistics;
use super::values::InputSchema;
use crate::engine::Engine;
use crate::error::PlaytestResult;
use crate::fault::{GameFault, Sighting, Stage};
use crate::game::RestoreTarget;
use crate::play::{Play, Script};
use crate::seat::Seat;

/// One in this many jobs ends by making a full save and reading it back. That finds a state which cannot be
/// loaded, but is too slow to do in every job.
const JOBS_FOR_A_SAVE: u64 = 4;
/// The base penalty, in ticks, for a stretch of play that ends in a crash or a game over. It is added to
/// the ticks spent on the saved state that the play started from, so that the search prefers states in
/// which the game can go on.
const GAME_OVER_PENALTY: u64 = 32;

/// What the search has learned in earlier rounds. All jobs of a round read it, and none changes it.
#[derive(Clone)]
pub struct Knowledge {
    pub engine: Arc<Engine>,
    pub inputs: Arc<InputSchema>,
    pub corpus: Corpus,
    pub statistics: Statistics,
    /// The first occurrence of each distinct fault.
    pub sightings: Vec<Sighting>,
}

/// A unit of work for one thread: where to start playing, how, and for how long.
pub struct Job {
    pub start: Arc<CorpusEntry>,
    /// The feature (a goal such as the most gold) that the state `start` was chosen for, or `None` if the
    /// job starts from a new game or a recording.
    pub feature: Option<Feature>,
    pub plan: Plan,
    /// How many ticks the job should take.
    pub ticks: u64,
    /// The most ticks that the job may take. It runs past `ticks` while it keeps making progress.
    pub limit: u64,
    /// How many bytes of restore points the job may add to its corpus.
    pub room: usize,
    pub seed: u64,
}

/// How a job spends its ticks.
pub enum Plan {
    /// Play many short runs. Most of them start from a promising state that an earlier run of this job
    /// reached.
    Climb,
    /// Play on from the state in `Job::start` for as long as the game goes on. The value is the index of the
    /// bot that plays. With `None`, the search's own player plays, and that state is always a new game.
    Roam(Option<usize>),
    /// Play the inputs of a recording, once.
    Follow { play: Play, obeys_rules: bool },
}

pub struct JobResult {
    pub corpus: Corpus,
    pub statistics: Statistics,
    pub sightings: Vec<Sighting>,
    /// The invariants that failed only because a state was loaded into a game that had already been played,
    /// and whose `restore` kept some old fields.
    pub faults_from_reuse: Vec<GameFault>,
    pub ticks: u64,
    /// How many ticks to count as spent on the saved state that the job started from, which makes it less
    /// likely to be chosen again: the ticks played, plus a penalty for each run that ended in a crash or a
    /// game over.
    pub penalty: u64,
    pub last_run: Script,
}

impl Job {
    /// Runs the job.
    ///
    /// A thread that a tick started may panic only later, during another run. So if such a panic is seen,
    /// the job is played a second time, waiting for the game's threads after each run, to find the run that
    /// caused it.
    pub fn run(&self, seat: &mut Seat, known: &Knowledge) -> PlaytestResult<JobResult> {
        let mut result = self.play(seat, known, false)?;
        if result.sightings.iter().any(|it| it.fault.stage == Stage::OtherThread) {
            result.sightings.splice(..0, self.play(seat, known, true)?.sightings);
        }
        Ok(result)
    }

    /// Plays runs until the job's ticks are spent. If `waits` is true, it waits for the game's background
    /// threads after each run.
    fn play(&self, seat: &mut Seat, known: &Knowledge, waits: bool) -> PlaytestResult<JobResult> {
        // Use a private copy of the starting entry. Other jobs share the original, and this job's choices
        // must not depend on how many ticks they have charged to it so far.
        let mut start = CorpusEntry::new(self.start.origin.clone(), self.start.context.clone());
        let mut runs = Runs::new(self, known);
        let mut penalty = 0;
        let mut faults_from_reuse = Vec::new();
        loop {
            let rng = &mut runs.player.draws.rng;
            let climbs = matches!(self.plan, Plan::Climb) && rng.f32() > 0.15;
            let chosen = runs.corpus.choose(rng).filter(|_| climbs);
            let (feature, entry) = chosen.map(|it| (it.0, it.1.clone())).unzip();
            let entry = entry.unwrap_or_else(|| start.clone());
            let mut ending = Ending::Crash;
            let fault = seat.attempt(|seat| {
                runs.begin(seat, &entry)?.into_iter().for_each(|new_game| start = new_game);
                ending = runs.play(seat)?;
                let is_last = runs.ticks >= self.ticks;
                if waits || is_last || ending == Ending::OverFromTheStart {
                    seat.finish_other_threads()?;
                }
                let saves = is_last && self.seed.is_multiple_of(JOBS_FOR_A_SAVE);
                if saves { seat.check_save() } else { Ok(()) }
            })?;
            // A crash is penalized like a game over. Hitting a known crash again and again would hide the
            // bugs that lie beyond it.
            let ending_penalty = match ending {
                Ending::Paused => 0,
                Ending::Over | Ending::Crash => 3 * runs.frames + 2 * GAME_OVER_PENALTY,
                Ending::OverFromTheStart => HOPELESS,
            };
            if ending_penalty > 0 {
                runs.player.blame();
                penalty += if feature.is_none() {
                    ending_penalty
                } else {
                    runs.frames + GAME_OVER_PENALTY
                };
            }
            runs.corpus.charge(&entry, feature, runs.frames + ending_penalty);
            if let Some(fault) = fault {
                note(seat, known, fault, &mut faults_from_reuse)?;
            }
            // A run with no frames still counts as one tick. Otherwise a game that fails before its first
            // tick would never use up the budget.
            let ticks = runs.ticks + u64::from(runs.frames == 0);
            let is_done = runs.frames == 0 || matches!(self.plan, Plan::Follow { .. });
            if ticks >= self.ticks || penalty >= HOPELESS || is_done {
                let Runs { mut player, observer, corpus, .. } = runs;
                observer.finish(&mut player.own);
                let statistics = player.own;
                let sightings = seat.pulse.found.lock().split_off(0);
                let penalty = penalty + ticks;
                let last_run = seat.pulse.script.lock().clone();
                return Ok(JobResult {
                    corpus,
                    statistics,
                    sightings,
                    faults_from_reuse,
                    ticks,
                    penalty,
                    last_run,
                });
            }
        }
    }
}

/// Adds a fault to the job's results, unless it is already known. If an invariant failed only because the
/// game's `restore` kept fields from an earlier play, the fault goes to `faults_from_reuse` instead.
fn note(
    seat: &mut Seat,
    known: &Knowledge,
    fault: GameFault,
    faults_from_reuse: &mut Vec<GameFault>,
) -> PlaytestResult<()> {
    if seat.pulse.found.lock().iter().chain(&known.sightings).any(|it| it.fault.is_same(&fault)) {
        return Ok(());
    }
    let script = seat.pulse.script.lock().clone();
    let fault = GameFault { is_in_reused_game: seat.is_reused, ..fault };
    let mut fault_in = |target, Script { origin, play }: &Script| {
        seat.attempt(|seat| seat.begin_in(origin, target).and_then(|()| seat.play(play)))
    };
    // Even in a correct game, an invariant may fail on a field that `restore` kept from an unrelated run.
    // So a broken invariant is not a failure if it repeats in a reused game but not in a new one. Any other
    // fault is a failure, because a player who loads a save reuses a game in the same way.
    let is_from_reuse = fault.is_in_reused_game
        && fault.stage == Stage::Invariant
        && fault_in(RestoreTarget::LastGame, &script)?.is_some()
        && fault_in(RestoreTarget::NewGame, &script)?.is_none()
        && fault_in(RestoreTarget::NewGame, &script.whole())?.is_none_or(|it| !it.is_same(&fault));
    if is_from_reuse {
        faults_from_reuse.push(fault);
    } else {
        seat.pulse.found.lock().push(Sighting { fault, script });
    }
    Ok(())
}
