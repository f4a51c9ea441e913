//! Checks that the same inputs always give the same game. It explores first, so that the plays which it
//! checks also reach rarely run code.
//!
//! `twins` repeats one play in several games and compares them, and `cause` guesses the reason for a
//! difference.

mod cause;
mod twins;

use std::sync::Arc;
use std::time::Duration;

pub use self::twins::compare_twins;
use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::PlaytestResult;
use crate::explore::GameExplorer;
use crate::fault::{GameFault, Sighting};
use crate::kept::Kept;
use crate::play::Script;
use crate::progress::Progress;
use crate::seat::Verdict;

/// How many ticks it takes to check one frame: one in the first game, one in a second game, one after a
/// save and a load, and two to run ahead and go back to the frame.
const TICKS_FOR_A_FRAME: u64 = 5;
/// How many plays are checked in one parallel batch. The check stops after the first batch that shows a
/// difference.
const BATCH: usize = 16;
/// How long to wait between the first run of a play and its repetition, so that a clock which counts whole
/// seconds has changed. Only the first play that is checked has this pause.
const PAUSE: Duration = Duration::from_millis(1010);

/// One run of `check_determinism`, which alternates between exploring and comparing.
pub struct DeterminismCheck<'a> {
    explorer: &'a mut GameExplorer,
    crew: Crew,
    progress: Progress,
    /// How many ticks of the budget have been spent on comparing.
    compared: u64,
    /// How long to wait before repeating the next play, so that a clock in whole seconds has changed. It is
    /// zero after the first play.
    pause: Duration,
}

impl<'a> DeterminismCheck<'a> {
    pub fn new(engine: &Arc<Engine>, explorer: &'a mut GameExplorer) -> Self {
        let crew = Crew::new(engine, engine.settings.threads);
        let progress = Progress::new("checking", engine.settings.frames);
        Self { explorer, crew, progress, compared: 0, pause: PAUSE }
    }

    /// First checks two sets of plays for determinism, in full and outside of the budget: those of the
    /// failures in the `keep_in` folder that have since been fixed, and the user's `recorded` ones. Then it
    /// explores and checks until the budget is spent. The faults that it finds and the ticks that it spends
    /// are added to the explorer.
    pub fn run(mut self, kept: &mut Kept, recorded: &[Script]) -> PlaytestResult<()> {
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

    /// Explores for `ticks` ticks, and returns the plays to check. Those that got furthest come first,
    /// followed by the last play of each round, from the latest round to the earliest.
    fn explore(&mut self, ticks: u64) -> PlaytestResult<Vec<Script>> {
        let mut last_runs = Vec::new();
        let end = self.explorer.ticks + ticks;
        while self.explorer.ticks < end && !self.explorer.must_stop() {
            self.explorer.round(end - self.explorer.ticks)?;
            last_runs.extend(self.explorer.latest_play.clone());
        }
        Ok(self.explorer.furthest_plays().into_iter().chain(last_runs.into_iter().rev()).collect())
    }

    /// Checks a batch of plays, using at most `left` of their frames in total. Each fault is added to the
    /// explorer, and all but hangs are also returned.
    fn compare(&mut self, batch: &[Script], mut left: u64) -> PlaytestResult<Vec<GameFault>> {
        let mut jobs = Vec::new();
        let mut faults = Vec::new();
        for Script { origin, play } in batch.iter().filter(|_| !self.explorer.must_stop()) {
            // Give each play at most half of the remaining frames, so that a long play leaves some for the
            // others.
            let frames = play.frames.min(left.div_ceil(2));
            if frames > 0 {
                let script = Script { origin: origin.clone(), play: play.part(0..frames) };
                jobs.push([(
                    script.with_fresh_game().unwrap_or(script),
                    std::mem::take(&mut self.pause),
                )]);
                left -= frames;
            }
        }
        let outcome = self.crew.run(jobs, |seat, job| compare_twins(seat, &job.0, job.1))?;
        for Verdict { script, fault, ticks } in outcome.results {
            self.compared += ticks;
            // Report only the first difference, since one cause usually produces many.
            if let Some(fault) = fault.filter(|_| !self.explorer.must_stop()) {
                faults.push(fault.clone());
                self.explorer.add_sighting(Sighting { fault, script });
            }
        }
        outcome.hang.into_iter().for_each(|hang| self.explorer.add_sighting(hang));
        let failures = self.explorer.knowledge.sightings.len();
        self.progress.show(self.explorer.ticks + self.compared, || format!("{failures} failed"));
        Ok(faults)
    }
}
