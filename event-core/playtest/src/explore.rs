//! Searches a game for failures. It works like a coverage-guided fuzzer, but measures progress by the
//! game's state and events in place of code coverage.
//!
//! - A *path* is a field of the state or of an event, such as `units[..].health`; see [`crate::reading`].
//! - A *feature* is something about a path that the search tries to reach: a variant, a position, or the
//!   path's highest or lowest total. Its *level* says how high or low that total is, and its *record* is
//!   the best level so far. The `observer` finds the features of each tick.
//! - The `corpus` keeps restore points, its *entries*, for each feature. A feature of a path that seldom
//!   changes, such as the dungeon's floor, is worth more than one of a path that changes often.
//! - The `planner` creates jobs. A `job` starts from one entry and plays several short *runs* (see `run`).
//!   Each job has its own corpus, which starts empty. So a job can make progress step by step even where
//!   nothing is new to the whole search, such as along the same corridor on each new floor.
//! - The `player` chooses a kind of input, and `values` generates values for it, with the help of `ranges`,
//!   until the user's rules accept one. Both use the `statistics` of how well each choice has worked.
//! - A *situation* is a hash of the state's outermost enum variants and flags, which distinguishes a menu
//!   from the map, for example. The statistics of each kind of input are also kept for each situation.
//! - `unseen` lists the events and variants that never occurred, for the report.
//!
//! The search works in *rounds* of jobs. Each round is planned from the results of the earlier rounds, and
//! its own results are merged in the order of its jobs. So the outcome does not depend on the number of
//! threads.

mod corpus;
mod job;
mod observer;
mod planner;
mod player;
mod ranges;
mod run;
mod statistics;
mod unseen;
mod values;

use std::sync::Arc;

use self::corpus::Corpus;
use self::job::{Job, Knowledge};
use self::planner::Planner;
use self::statistics::Statistics;
use self::values::InputSchema;
use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::PlaytestResult;
use crate::fault::{FaultKind, GameFault, Sighting};
use crate::play::Script;
use crate::progress::Progress;
use crate::report::{InputCounts, Report};

/// The most plays that a playtest stores in the folder of `keep_in`, to continue from them the next time.
const FURTHEST_PLAYS: usize = 32;
/// The most jobs in one batch. The jobs of a batch reuse one game, because making a game may be slow.
///
/// Batches are formed before the jobs are given to threads. A game's `restore` may keep fields from one job
/// to the next, and the report must not depend on which thread ran which jobs.
const JOBS_FOR_A_GAME: usize = 4;

/// Runs the search for failures, one round of parallel jobs at a time.
pub struct GameExplorer {
    crew: Crew,
    planner: Planner,
    pub knowledge: Arc<Knowledge>,
    /// How many ticks of the budget have been spent.
    pub ticks: u64,
    /// The last play that the most recent job ran.
    pub latest_play: Option<Script>,
    /// The first occurrence of each invariant that failed only because the game's `restore` kept fields
    /// from an earlier play.
    pub faults_from_reuse: Vec<GameFault>,
}

impl GameExplorer {
    pub fn new(engine: &Arc<Engine>) -> PlaytestResult<Self> {
        let crew = Crew::new(engine, engine.settings.threads);
        let planner = Planner::new(engine);
        let knowledge = Arc::new(Knowledge {
            engine: engine.clone(),
            inputs: Arc::new(InputSchema::of(&engine.shapes)?),
            corpus: Corpus::default(),
            statistics: Statistics::default(),
            sightings: Vec::new(),
        });
        Ok(Self {
            crew,
            planner,
            knowledge,
            ticks: 0,
            latest_play: None,
            faults_from_reuse: Vec::new(),
        })
    }

    /// Plays recorded scripts, so that the search can later continue from states in them. Their ticks do
    /// not count against the budget, and their inputs do not appear in the report's table.
    pub fn follow(&mut self, scripts: &[Script], obeys_rules: bool) -> PlaytestResult<()> {
        for script in scripts {
            if !self.must_stop() {
                let job = self.planner.follow(script, obeys_rules);
                self.run(vec![job])?;
            }
        }
        Arc::make_mut(&mut self.knowledge).statistics.counts.clear();
        self.ticks = 0;
        Ok(())
    }

    pub fn spend_budget(&mut self) -> PlaytestResult<()> {
        let budget = self.crew.engine.settings.frames;
        let mut progress = Progress::new("exploring", budget);
        while self.ticks < budget && !self.must_stop() {
            self.round(budget - self.ticks)?;
            progress.show(self.ticks, || format!("{} failed", self.knowledge.sightings.len()));
        }
        Ok(())
    }

    /// Plans and runs one round of jobs, which takes at least one tick and at most `budget` ticks.
    pub fn round(&mut self, budget: u64) -> PlaytestResult<()> {
        let jobs = self.planner.plan(&self.knowledge, self.ticks, budget);
        self.run(jobs)
    }

    /// Returns whether the search must end early. It must after a hang, which leaves a thread running for
    /// good, and after a difference between two runs, which means that no play can be relied on to repeat.
    pub fn must_stop(&self) -> bool {
        let mut faults = self.knowledge.sightings.iter().map(|it| &it.fault);
        faults.any(|it| it.is_fatal() || it.kind == FaultKind::Difference)
    }

    /// Adds a fault to the results, unless the same bug has already been found.
    pub fn add_sighting(&mut self, sighting: Sighting) {
        if !self.knowledge.sightings.iter().any(|known| known.fault.is_same(&sighting.fault)) {
            Arc::make_mut(&mut self.knowledge).sightings.push(sighting);
        }
    }

    /// Returns the plays that got furthest, each from its first state. The most recent play is always
    /// included. So the set changes each time the playtest is run, and a search that continues from it does
    /// not repeat the previous search.
    pub fn furthest_plays(&self) -> Vec<Script> {
        let best = self.knowledge.corpus.furthest(FURTHEST_PLAYS - 1);
        best.iter().chain(&self.latest_play).map(Script::whole).collect()
    }

    /// Ends the search, and frees its corpus and threads. Returns the faults that it found, and a report
    /// whose `failures` the caller still has to fill in.
    pub fn finish(self) -> (Report, Vec<Sighting>) {
        let Engine { shapes, settings, .. } = &*self.crew.engine;
        let Knowledge { inputs, statistics, .. } = &*self.knowledge;
        let row = |kind: Option<usize>| InputCounts {
            kind: kind.map_or("(none)".to_owned(), |it| shapes.name_of(&shapes.kinds[it])),
            ..statistics.counts.get(&kind).cloned().unwrap_or_default()
        };
        let report = Report {
            frames: self.ticks,
            never_seen: unseen::list(shapes, &statistics.seen),
            inputs: inputs.kinds.iter().map(|&kind| row(Some(kind))).collect(),
            idle: row(None),
            ..Report::empty(settings.seed)
        };
        (report, self.knowledge.sightings.clone())
    }

    /// Runs jobs in parallel, and merges their results into the shared knowledge in the order of the jobs.
    fn run(&mut self, jobs: Vec<Job>) -> PlaytestResult<()> {
        let jobs = Vec::from_iter(jobs.into_iter().map(Arc::new));
        let known = self.knowledge.clone();
        let by_seed = jobs.chunk_by(|one, next| one.start.origin.seed == next.start.origin.seed);
        let batches = by_seed.flat_map(|jobs| jobs.chunks(JOBS_FOR_A_GAME)).map(Vec::from);
        let outcome = self.crew.run(batches, move |seat, job| job.run(seat, &known))?;
        for (job, result) in jobs.iter().zip(outcome.results) {
            let Knowledge { corpus, statistics, .. } = Arc::make_mut(&mut self.knowledge);
            statistics.add(&result.statistics);
            corpus.charge(&job.start, job.feature, result.penalty);
            self.planner.record_result(job, &result, corpus.merge_from(&result.corpus, statistics));
            self.ticks += result.ticks;
            self.latest_play = Some(result.last_run);
            for fault in result.faults_from_reuse {
                if !self.faults_from_reuse.iter().any(|known| known.is_same(&fault)) {
                    self.faults_from_reuse.push(fault);
                }
            }
            result.sightings.into_iter().for_each(|sighting| self.add_sighting(sighting));
        }
        let Knowledge { corpus, statistics, .. } = Arc::make_mut(&mut self.knowledge);
        corpus.reassess(statistics);
        self.ticks += outcome.hang.last().map_or(0, |hang| hang.script.play.frames);
        outcome.hang.into_iter().for_each(|hang| self.add_sighting(hang));
        Ok(())
    }
}
