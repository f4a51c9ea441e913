//! Looks for plays that do not repeat. It explores first, so that rare branches are checked too.

mod cause;
mod twins;

use std::sync::Arc;
use std::time::Duration;

pub use self::twins::compare_twins;
use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::Result;
use crate::explore::Explorer;
use crate::fault::{Fault, Sighting};
use crate::kept::Kept;
use crate::play::Script;
use crate::progress::Progress;
use crate::seat::Verdict;

/// Comparing a frame takes so many ticks: one in each of three games, and two to go back to it.
const TICKS_FOR_A_FRAME: u64 = 5;
/// The check ends after the first batch of plays that has a difference.
const BATCH: usize = 16;
/// One play's twins start this much later, so that a clock of whole seconds has moved.
const PAUSE: Duration = Duration::from_millis(1010);

pub struct Check<'a> {
    explorer: &'a mut Explorer,
    crew: Crew,
    progress: Progress,
    compared: u64,
    pause: Duration,
}

impl<'a> Check<'a> {
    pub fn new(engine: &Arc<Engine>, explorer: &'a mut Explorer) -> Self {
        let crew = Crew::new(engine, engine.settings.threads);
        let progress = Progress::new("checking", engine.settings.frames);
        Self { explorer, crew, progress, compared: 0, pause: PAUSE }
    }

    /// Compares the kept and the `recorded` plays whole, and then spends the budget. The explorer gets what is
    /// found and spent.
    pub fn run(mut self, kept: &mut Kept, recorded: &[Script]) -> Result<()> {
        kept.written.extend(self.compare(&kept.failed_plays, u64::MAX)?);
        self.compare(recorded, u64::MAX)?;
        self.compared = 0;
        while self.left() > 0 && !self.explorer.must_stop() {
            for batch in self.explore(self.left().div_ceil(TICKS_FOR_A_FRAME + 1))?.chunks(BATCH) {
                let plays = Vec::from_iter(batch.iter().map(Script::whole));
                self.compare(&plays, self.left() / TICKS_FOR_A_FRAME)?;
            }
        }
        self.explorer.ticks += self.compared;
        Ok(())
    }

    fn left(&self) -> u64 {
        self.crew.engine.settings.frames.saturating_sub(self.explorer.ticks + self.compared)
    }

    /// Returns the plays that got furthest, and then the last run of each round, the latest round first.
    fn explore(&mut self, ticks: u64) -> Result<Vec<Script>> {
        let (mut last_runs, end) = (Vec::new(), self.explorer.ticks + ticks);
        while self.explorer.ticks < end && !self.explorer.must_stop() {
            self.explorer.round(end - self.explorer.ticks)?;
            last_runs.extend(self.explorer.latest_play.clone());
        }
        Ok(self.explorer.furthest_plays().into_iter().chain(last_runs.into_iter().rev()).collect())
    }

    /// Compares at most `left` frames of some plays, and returns the faults that it has told the explorer of.
    fn compare(&mut self, batch: &[Script], mut left: u64) -> Result<Vec<Fault>> {
        let (mut jobs, mut faults) = (Vec::new(), Vec::new());
        for Script { origin, play } in batch.iter().filter(|_| !self.explorer.must_stop()) {
            // No one play takes all, so that the others get their turn.
            let frames = play.frames.min(left.div_ceil(2));
            if frames > 0 {
                let script = Script { origin: origin.clone(), play: play.part(0..frames) };
                jobs.push([(script.afresh().unwrap_or(script), std::mem::take(&mut self.pause))]);
                left -= frames;
            }
        }
        let outcome = self.crew.run(jobs, |seat, job| compare_twins(seat, &job.0, job.1))?;
        for Verdict { script, fault, ticks } in outcome.results {
            self.compared += ticks;
            // One difference brings many others about.
            if let Some(fault) = fault.filter(|_| !self.explorer.must_stop()) {
                faults.push(fault.clone());
                self.explorer.sight(Sighting { fault, script });
            }
        }
        outcome.hang.into_iter().for_each(|hang| self.explorer.sight(hang));
        let failures = self.explorer.knowledge.sightings.len();
        self.progress.show(self.explorer.ticks + self.compared, || format!("{failures} failed"));
        Ok(faults)
    }
}
