//! Searches a game for failures, as a coverage-guided fuzzer does, but with the game's state and events in
//! place of code coverage.
//!
//! - A *feature* is something that a tick can be the first to show: a variant, a position, or the highest or
//!   the lowest total of a [path](crate::reading). The `observer` finds them.
//! - The `corpus` keeps saved games, its *entries*, for each feature. A path that seldom changes, such as the
//!   level, is worth more than one that often does.
//! - The `planner` gives out jobs. A `job` starts from one entry and plays short *runs*. It has a corpus of
//!   its own, which starts empty. So it climbs step by step even where the search sees nothing new, such as
//!   along the corridor of each new level.
//! - The `player` chooses a kind of input, and `values` draws values for it until the rules accept one. Both
//!   go by the `statistics` of what came of each choice.
//!
//! The search works in *rounds* of jobs. Each round is planned from the results of those before it, and its
//! own results are taken in the order of its jobs. So the number of threads changes nothing.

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

use self::job::{Job, Knowledge};
use self::planner::Planner;
use self::values::Inputs;
use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::Result;
use crate::fault::{FaultKind, Sighting};
use crate::play::Script;
use crate::progress::Progress;
use crate::report::{InputCounts, Report};

/// At most so many plays are kept in a folder.
const FURTHEST_PLAYS: usize = 32;
/// Making a game may be slow, so up to this many jobs reuse one. The batches are fixed, since `restore` may keep
/// fields from job to job, and the report must not depend on which thread ran which jobs.
const JOBS_FOR_A_GAME: usize = 4;

pub struct Explorer {
    crew: Crew,
    planner: Planner,
    pub knowledge: Arc<Knowledge>,
    pub ticks: u64,
    /// The last run of the last round.
    pub latest_play: Option<Script>,
}

impl Explorer {
    pub fn new(engine: &Arc<Engine>) -> Result<Self> {
        let (crew, planner) = (Crew::new(engine, engine.settings.threads), Planner::new(engine));
        let (engine, inputs) = (engine.clone(), Arc::new(Inputs::of(&engine.shapes)?));
        let (corpus, statistics, sightings) = Default::default();
        let knowledge = Arc::new(Knowledge { engine, inputs, corpus, statistics, sightings });
        Ok(Self { crew, planner, knowledge, ticks: 0, latest_play: None })
    }

    /// Plays recordings, to go on from them later. Their ticks and their inputs are not counted.
    pub fn follow(&mut self, scripts: &[Script], obeys_rules: bool) -> Result<()> {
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

    pub fn spend_budget(&mut self) -> Result<()> {
        let budget = self.crew.engine.settings.frames;
        let mut progress = Progress::new("exploring", budget);
        while self.ticks < budget && !self.must_stop() {
            self.round(budget - self.ticks)?;
            progress.show(self.ticks, || format!("{} failed", self.knowledge.sightings.len()));
        }
        Ok(())
    }

    /// Spends at least one tick, and at most `budget`.
    pub fn round(&mut self, budget: u64) -> Result<()> {
        let jobs = self.planner.plan(&self.knowledge, self.ticks, budget);
        self.run(jobs)
    }

    /// A hang has cost a thread, and after a difference no play can be trusted.
    pub fn must_stop(&self) -> bool {
        let mut faults = self.knowledge.sightings.iter().map(|it| &it.fault);
        faults.any(|it| it.is_fatal() || it.kind == FaultKind::Difference)
    }

    /// Keeps a fault, unless one like it is known.
    pub fn sight(&mut self, sighting: Sighting) {
        if !self.knowledge.sightings.iter().any(|known| known.fault.is_same(&sighting.fault)) {
            Arc::make_mut(&mut self.knowledge).sightings.push(sighting);
        }
    }

    /// The latest play is among them, so that a search that goes on from these is never the same again.
    pub fn furthest_plays(&self) -> Vec<Script> {
        let best = self.knowledge.corpus.furthest(FURTHEST_PLAYS - 1);
        best.iter().chain(&self.latest_play).map(Script::whole).collect()
    }

    /// Returns a report with no failures yet, and frees the saved games and the threads.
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

    fn run(&mut self, jobs: Vec<Job>) -> Result<()> {
        let jobs = Vec::from_iter(jobs.into_iter().map(Arc::new));
        let known = self.knowledge.clone();
        let by_seed = jobs.chunk_by(|one, next| one.start.origin.seed == next.start.origin.seed);
        let batches = by_seed.flat_map(|jobs| jobs.chunks(JOBS_FOR_A_GAME)).map(Vec::from);
        let outcome = self.crew.run(batches, move |seat, job| job.run(seat, &known))?;
        for (job, result) in jobs.iter().zip(outcome.results) {
            let Knowledge { corpus, statistics, .. } = Arc::make_mut(&mut self.knowledge);
            statistics.add(&result.statistics);
            corpus.charge(&job.start, job.feature, result.penalty);
            self.planner.book(job, &result, corpus.take_in(&result.corpus, statistics));
            (self.ticks, self.latest_play) = (self.ticks + result.ticks, Some(result.last_run));
            result.sightings.into_iter().for_each(|sighting| self.sight(sighting));
        }
        let Knowledge { corpus, statistics, .. } = Arc::make_mut(&mut self.knowledge);
        corpus.reassess(statistics);
        self.ticks += outcome.hang.last().map_or(0, |hang| hang.script.play.frames);
        outcome.hang.into_iter().for_each(|hang| self.sight(hang));
        Ok(())
    }
}
