//! Plays a game in rounds of short runs, each from a saved state that had sent something new.
//!
//! A round is planned from the results of those before it alone, and its results are taken in their
//! order. So the number of threads changes nothing.

mod corpus;
mod donors;
mod habits;
mod job;
mod known;
mod memory;
mod planner;
mod player;
mod run;
mod signs;
mod sources;
mod trails;
mod unseen;
mod values;
mod watcher;

use std::sync::Arc;

use self::corpus::Corpus;
pub use self::corpus::Novelty;
use self::donors::Donors;
use self::habits::Habits;
use self::job::{Job, Knowledge, Plan, Start};
use self::known::Known;
use self::planner::{Account, Planner};
use self::run::Run;
use self::trails::Trails;
use crate::crew::{Crew, Outcome};
use crate::engine::Engine;
use crate::error::PlaytestError;
use crate::fault::{Fault, FaultKind, Sighting};
use crate::play::Script;
use crate::progress::Progress;

/// A round spends this part of the ticks so far. Early ones are small, since each step of a
/// puzzle takes a round. Later ones have a job for each core.
const ROUND_SHARE: u64 = 24;
const ROUND_TICKS: (u64, u64) = (24, 1 << 16);

pub struct Explorer {
    engine: Arc<Engine>,
    crew: Crew,
    planner: Planner,
    knowledge: Arc<Knowledge>,
    corpus: Corpus,
    trails: Trails,
    pub ticks: u64,
    /// The first of each fault.
    pub sightings: Vec<Sighting>,
}

/// A run of the last round, which [`Explorer::script`] can tell from its first state.
pub struct Played {
    end: trails::Place,
    pub novelty: Novelty,
    pub frames: u64,
}

impl Explorer {
    /// Spends the whole budget, unless a tick hangs.
    pub fn explore(engine: &Arc<Engine>, recorded: &[Script]) -> Result<Self, PlaytestError> {
        let budget = engine.settings.frames;
        let mut explorer = Self::new(engine, recorded)?;
        let mut progress = Progress::new("exploring", budget);
        while explorer.ticks < budget && !explorer.has_seen(FaultKind::Hang) {
            explorer.round(budget - explorer.ticks)?;
            progress.show(explorer.ticks, || format!("{} failed", explorer.sightings.len()));
        }
        Ok(explorer)
    }

    /// Follows the recorded plays, which takes nothing of the budget.
    pub fn new(engine: &Arc<Engine>, recorded: &[Script]) -> Result<Self, PlaytestError> {
        let (shapes, settings) = (&engine.shapes, &engine.settings);
        let donors = Donors::new(shapes)?;
        let knowledge =
            Knowledge { habits: Habits::new(shapes, &donors), known: Known::new(shapes), donors };
        let mut explorer = Self {
            engine: Arc::clone(engine),
            crew: Crew::new(engine, settings.threads),
            planner: Planner::new(settings.seed, knowledge.donors.actions.len()),
            knowledge: Arc::new(knowledge),
            corpus: Corpus::default(),
            trails: Trails::default(),
            ticks: 0,
            sightings: Vec::new(),
        };
        let follow = |Script { origin, play }: &Script| {
            let (start, seed) = (Start::at(origin.clone()), explorer.planner.rng.u64(..));
            (Job { start, plan: Plan::Follow(play.clone()), limit: play.frames, seed }, None)
        };
        let jobs = recorded.iter().map(follow).collect();
        explorer.run(jobs)?;
        explorer.ticks = 0;
        Ok(explorer)
    }

    /// Spends at least one tick, and at most `budget`.
    pub fn round(&mut self, budget: u64) -> Result<Vec<Played>, PlaytestError> {
        let jobs = self.plan(budget);
        self.run(jobs)
    }

    fn run(&mut self, jobs: Vec<(Job, Option<Account>)>) -> Result<Vec<Played>, PlaytestError> {
        let jobs = Vec::from_iter(jobs.into_iter().map(Arc::new));
        let knowledge = Arc::clone(&self.knowledge);
        let Outcome { results, hang } = self
            .crew
            .run(jobs.iter().cloned(), move |seat, job| Run::of(seat, &knowledge, &job.0))?;
        self.trails.forget_passing();
        let finished = results.len();
        let played =
            jobs.iter().zip(results).map(|(job, run)| self.take_in(&job.0, job.1, run)).collect();
        if let Some(play) = hang {
            let (job, _) = &*jobs[finished];
            self.ticks += play.frames;
            let end = self.trails.add(job.before(job.start.origin.clone()), play, false);
            self.note(Fault::hang(self.engine.settings.tick_limit), job, end);
        }
        Ok(played)
    }

    pub fn script(&self, played: &Played) -> Script {
        self.trails.script(played.end)
    }

    pub fn has_seen(&self, kind: FaultKind) -> bool {
        self.sightings.iter().any(|sighting| sighting.fault.kind == kind)
    }

    /// Keeps a fault, unless one like it is known.
    pub fn sight(&mut self, fault: Fault, scripts: impl FnOnce(&Self) -> Vec<Script>) {
        if !self.sightings.iter().any(|known| known.fault.is_same(&fault)) {
            self.sightings.push(Sighting { fault, scripts: scripts(self) });
        }
    }

    /// Frees the saved states, and the threads.
    pub fn into_sightings(self) -> Vec<Sighting> {
        self.sightings
    }

    pub fn never_seen(&self) -> Vec<String> {
        unseen::list(&self.engine.shapes, &self.knowledge.known.seen)
    }

    fn plan(&mut self, budget: u64) -> Vec<(Job, Option<Account>)> {
        let knowledge = Arc::make_mut(&mut self.knowledge);
        knowledge.habits.reconsider();
        self.corpus.tidy(&mut knowledge.known);
        let wanted = (self.ticks / ROUND_SHARE).clamp(ROUND_TICKS.0, ROUND_TICKS.1);
        let jobs = self.planner.plan(&self.corpus, knowledge, wanted, budget);
        jobs.into_iter().map(|(job, account)| (job, Some(account))).collect()
    }

    fn take_in(&mut self, job: &Job, account: Option<Account>, mut run: Run) -> Played {
        // A game that fails before its first tick must still use the budget up.
        self.ticks += run.play.frames.max(1);
        if let Some(account) = account {
            self.planner.book(account, job, &run, &mut self.corpus);
        }
        let Knowledge { habits, known, .. } = Arc::make_mut(&mut self.knowledge);
        habits.learn(&run.lessons);
        run.seen.iter().for_each(|&site| known.seen[site] = true);

        let (before, play) = (job.before(run.origin.clone()), std::mem::take(&mut run.play));
        let (end, fault) = (self.trails.add(before, play, !run.finds.is_empty()), run.fault.take());
        let novelty = self.corpus.take_in(run, end, known, habits);
        if novelty > Novelty::Count {
            self.planner.stale = 0;
        }
        if let Some(fault) = fault {
            self.note(fault, job, end);
        }
        Played { end, novelty, frames: self.trails.frames(end) }
    }

    fn note(&mut self, fault: Fault, job: &Job, end: trails::Place) {
        self.sight(fault, |Self { trails, .. }| {
            let branch = || Script { origin: job.start.origin.clone(), play: trails.last_leg(end) };
            [trails.script(end)].into_iter().chain(job.start.place.map(|_| branch())).collect()
        });
    }
}
