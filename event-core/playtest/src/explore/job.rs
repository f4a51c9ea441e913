//! One job: runs from an entry of the corpus, and from the saved games that those runs lead to.

use std::sync::Arc;

use super::corpus::{Corpus, Entry, HOPELESS};
use super::observer::Feature;
use super::run::{Ending, Runs};
use super::statistics::Statistics;
use super::values::Inputs;
use crate::engine::Engine;
use crate::error::Result;
use crate::fault::{Fault, Sighting, Stage};
use crate::game::Target;
use crate::play::{Play, Script};
use crate::seat::Seat;

/// One job in so many ends with a real save, which is dear, and shows a state that would not load.
const JOBS_FOR_A_SAVE: u64 = 4;
/// A run that ends the game counts as about this many ticks more, so that the search turns to healthier games.
const COST_OF_DOOM: u64 = 32;

/// What all jobs of a round go by.
#[derive(Clone)]
pub struct Knowledge {
    pub engine: Arc<Engine>,
    pub inputs: Arc<Inputs>,
    pub corpus: Corpus,
    pub statistics: Statistics,
    /// The first of each fault.
    pub sightings: Vec<Sighting>,
}

pub struct Job {
    pub start: Arc<Entry>,
    /// What the start was chosen for.
    pub feature: Option<Feature>,
    pub plan: Plan,
    /// The ticks that it is meant to take, and the most that it may while it sets records.
    pub ticks: u64,
    pub limit: u64,
    /// How many bytes of saved games it may keep.
    pub room: usize,
    pub seed: u64,
}

pub enum Plan {
    /// Short runs, each from a promising game that the job has saved.
    Climb,
    /// One run for as long as the game goes on, by a bot or else in a new game.
    Roam(Option<usize>),
    /// One run that plays a recording.
    Follow { play: Play, obeys_rules: bool },
}

pub struct JobResult {
    pub corpus: Corpus,
    pub statistics: Statistics,
    pub sightings: Vec<Sighting>,
    pub ticks: u64,
    /// The ticks to count against its start, which are more if runs from there were doomed.
    pub penalty: u64,
    pub last_run: Script,
}

impl Job {
    /// A thread that a tick has started may panic during a later run. Then the job is played again, with a
    /// wait after each run, to learn which one is to blame.
    pub fn run(&self, seat: &mut Seat, known: &Knowledge) -> Result<JobResult> {
        let mut result = self.play(seat, known, false)?;
        if result.sightings.iter().any(|it| it.fault.stage == Stage::OtherThread) {
            result.sightings.splice(..0, self.play(seat, known, true)?.sightings);
        }
        Ok(result)
    }

    fn play(&self, seat: &mut Seat, known: &Knowledge, waits: bool) -> Result<JobResult> {
        // Other jobs have the same start, and its count of ticks must not depend on which of them runs first.
        let mut start = Entry::new(self.start.origin.clone(), self.start.context.clone());
        let (mut runs, mut penalty) = (Runs::new(self, known), 0);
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
            // A crash that is known hides those behind it, so it is avoided like the end of the game.
            let doom = match ending {
                Ending::Paused => 0,
                Ending::Over | Ending::Crash => 3 * runs.frames + 2 * COST_OF_DOOM,
                Ending::OverFromTheStart => HOPELESS,
            };
            if doom > 0 {
                runs.player.blame();
                penalty += if feature.is_none() { doom } else { runs.frames + COST_OF_DOOM };
            }
            runs.corpus.charge(&entry, feature, runs.frames + doom);
            fault.map_or(Ok(()), |fault| note(seat, known, fault))?;
            // A game that fails before its first tick must still use the budget up.
            let ticks = runs.ticks + u64::from(runs.frames == 0);
            let is_done = runs.frames == 0 || matches!(self.plan, Plan::Follow { .. });
            if ticks >= self.ticks || penalty >= HOPELESS || is_done {
                let Runs { mut player, observer, corpus, .. } = runs;
                observer.finish(&mut player.own);
                let (statistics, sightings) = (player.own, seat.pulse.found.lock().split_off(0));
                let (penalty, last_run) = (penalty + ticks, seat.pulse.script.lock().clone());
                return Ok(JobResult { corpus, statistics, sightings, ticks, penalty, last_run });
            }
        }
    }
}

fn note(seat: &mut Seat, known: &Knowledge, fault: Fault) -> Result<()> {
    if seat.pulse.found.lock().iter().chain(&known.sightings).any(|it| it.fault.is_same(&fault)) {
        return Ok(());
    }
    let (script, is_reused) = (seat.pulse.script.lock().clone(), seat.is_reused);
    let mut fault_in = |target, Script { origin, play }: &Script| {
        seat.attempt(|seat| seat.begin_in(origin, target).and_then(|()| seat.play(play)))
    };
    // An invariant may look at a field that `restore` has kept from another run. That is no failure of the game.
    let is_from_reuse = is_reused
        && fault_in(Target::LastGame, &script)?.is_some()
        && fault_in(Target::NewGame, &script)?.is_none()
        && fault_in(Target::NewGame, &script.whole())?.is_none_or(|it| !it.is_same(&fault));
    seat.pulse.found.lock().extend((!is_from_reuse).then_some(Sighting { fault, script }));
    Ok(())
}
