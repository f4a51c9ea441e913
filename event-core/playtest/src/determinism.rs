//! Looks for plays that do not repeat. It explores first, so that rare branches are checked too.

mod cause;
mod twins;

use std::sync::Arc;
use std::time::Duration;

pub use self::twins::compare_twins;
use crate::crew::{Crew, Outcome};
use crate::engine::Engine;
use crate::error::PlaytestError;
use crate::explore::{Explorer, Novelty};
use crate::fault::{Fault, FaultKind};
use crate::play::{Script, Source, State};
use crate::progress::Progress;

/// A frame is played once to find it, and by three twins.
const TWINS: u64 = 3;
/// The check ends after the first batch of plays that has a difference.
const BATCH: usize = 16;
/// One play's twins start this much later, so that a clock of whole seconds has moved.
const PAUSE: Duration = Duration::from_millis(1010);

/// Returns the explorer, with what both found and spent.
pub fn check(engine: &Arc<Engine>, recorded: &[Script]) -> Result<Explorer, PlaytestError> {
    let budget = engine.settings.frames;
    let mut check = Check {
        explorer: Explorer::new(engine, recorded)?,
        crew: Crew::new(engine, engine.settings.threads),
        progress: Progress::new("checking", budget),
        compared: 0,
        pause: PAUSE,
    };
    check.compare(recorded, u64::MAX)?;
    check.compared = 0;
    while check.left() > 0 && !check.is_over() {
        for batch in check.explore(check.left().div_ceil(TWINS + 1))?.chunks(BATCH) {
            check.compare(batch, check.left() / TWINS)?;
        }
    }
    check.explorer.ticks += check.compared;
    Ok(check.explorer)
}

struct Check {
    explorer: Explorer,
    crew: Crew,
    progress: Progress,
    compared: u64,
    pause: Duration,
}

impl Check {
    fn left(&self) -> u64 {
        self.crew.engine.settings.frames.saturating_sub(self.explorer.ticks + self.compared)
    }

    /// One difference brings many others about.
    fn is_over(&self) -> bool {
        self.explorer.has_seen(FaultKind::Difference) || self.explorer.has_seen(FaultKind::Hang)
    }

    /// Returns the plays that first sent a type or a variant, and then the longest of each round, the latest first.
    fn explore(&mut self, ticks: u64) -> Result<Vec<Script>, PlaytestError> {
        let (mut firsts, mut longest, end) = (Vec::new(), Vec::new(), self.explorer.ticks + ticks);
        while self.explorer.ticks < end && !self.is_over() {
            let played = self.explorer.round(end - self.explorer.ticks)?;
            let (new, others) =
                played.iter().partition::<Vec<_>, _>(|run| run.novelty == Novelty::Kind);
            firsts.extend(new.into_iter().map(|run| self.explorer.script(run)));
            let best = others.into_iter().max_by_key(|run| (run.novelty, run.frames));
            longest.extend(best.map(|run| self.explorer.script(run)));
            self.show_progress();
        }
        // The latest goes first, for the pause.
        let latest = longest.pop();
        Ok(latest.into_iter().chain(firsts).chain(longest.into_iter().rev()).collect())
    }

    fn compare(&mut self, batch: &[Script], mut left: u64) -> Result<(), PlaytestError> {
        if self.is_over() {
            return Ok(());
        }
        let mut jobs = Vec::new();
        for Script { origin, play } in batch {
            // No one play takes all, so that the others get their turn.
            let frames = play.frames.min(left.div_ceil(2));
            if frames > 0 {
                let mut origin = origin.clone();
                if origin.source == Source::NewGame {
                    origin.state = State::New;
                }
                jobs.push((
                    Script { origin, play: play.part(0..frames) },
                    std::mem::take(&mut self.pause),
                ));
                left -= frames;
            }
        }
        let Outcome { results, hang } = self
            .crew
            .run(jobs.clone(), |seat, (script, pause)| compare_twins(seat, script, *pause))?;
        self.compared += results.iter().map(|verdict| verdict.ticks).sum::<u64>();
        let hang = hang.map(|play| (play, Some(Fault::hang(self.crew.engine.settings.tick_limit))));
        let ends = results.into_iter().map(|verdict| (verdict.play, verdict.fault)).chain(hang);
        for ((Script { origin, .. }, _), (play, fault)) in jobs.into_iter().zip(ends) {
            if let Some(fault) = fault.filter(|_| !self.is_over()) {
                self.explorer.sight(fault, |_| vec![Script { origin, play }]);
            }
        }
        self.show_progress();
        Ok(())
    }

    fn show_progress(&mut self) {
        let failures = self.explorer.sightings.len();
        self.progress.show(self.explorer.ticks + self.compared, || format!("{failures} failed"));
    }
}
