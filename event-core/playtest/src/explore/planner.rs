//! Shares the ticks out: between new games and the entries of the corpus, and between the search and the bots.

use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;

use super::corpus::{Entry, MAX_BYTES};
use super::job::{Job, JobResult, Knowledge, Plan};
use super::player::Context;
use crate::dice::weighted;
use crate::engine::Engine;
use crate::play::{Origin, Script};
use crate::reading::mix;

/// A round spends one over this of the ticks so far. Early rounds are small, since a job learns only from the
/// rounds before its own. Later ones have a job for each core.
const ROUND_SHARE: u64 = 16;
const LONGEST_ROUND: u64 = 1 << 16;
/// A job's length grows by a tick for so many bytes of the state, which it must load.
const BYTES_FOR_A_TICK: usize = 1 << 10;

pub struct Planner {
    rng: Rng,
    first_seed: Option<u64>,
    games: u64,
    state_bytes: usize,
    /// For the search's own player and then for each bot: what it has found lately, and in how many ticks.
    earnings: Vec<(f32, f32)>,
}

impl Planner {
    pub fn new(Engine { settings, bots, .. }: &Engine) -> Self {
        let (rng, earnings) = (Rng::with_seed(settings.seed), vec![(1.0, 10.0); 1 + bots]);
        Self { rng, first_seed: Some(settings.seed), games: 0, state_bytes: 0, earnings }
    }

    /// Each recording changes the later draws, so a search that starts from other plays goes other ways.
    pub fn follow(&mut self, Script { origin, play }: &Script, obeys_rules: bool) -> Job {
        let bytes = play.steps.iter().flat_map(|step| &step.input.bytes);
        let seed = bytes.fold(mix(self.rng.u64(..), play.frames), |seed, &it| mix(seed, it.into()));
        self.rng.seed(seed);
        let (start, ticks) = (Entry::new(origin.clone(), Context::default()), play.frames);
        let plan = Plan::Follow { play: play.clone(), obeys_rules };
        Job { start, feature: None, plan, ticks, limit: ticks, room: MAX_BYTES, seed }
    }

    /// The jobs of the round after `spent` ticks. They cannot take more than `left`.
    pub fn plan(&mut self, known: &Knowledge, spent: u64, mut left: u64) -> Vec<Job> {
        let (mut wanted, mut jobs) = ((spent / ROUND_SHARE).clamp(1, LONGEST_ROUND), Vec::new());
        while wanted > 0 && left > 0 && jobs.len() * 2 * self.state_bytes < MAX_BYTES {
            let job = self.job(known, spent, left);
            (wanted, left) = (wanted.saturating_sub(job.ticks), left - job.limit);
            jobs.push(job);
        }
        // Jobs can share a game only if they have the same seed.
        jobs.sort_by_key(|job| job.start.origin.seed);
        let room = MAX_BYTES / jobs.len();
        jobs.into_iter().map(|job| Job { room, ..job }).collect()
    }

    /// Notes what came of a job, which has added `finds` new entries to the corpus.
    pub fn book(&mut self, job: &Job, result: &JobResult, finds: usize) {
        self.state_bytes = self.state_bytes.max(job.start.bytes());
        let (earned, ticks) = match job.plan {
            Plan::Follow { .. } => return,
            Plan::Roam(Some(bot)) => &mut self.earnings[1 + bot],
            _ => &mut self.earnings[0],
        };
        // Once finds are rare, the player whose inputs change the game is the likelier to make the next.
        *earned = *earned * 0.95 + finds as f32 + result.statistics.moving as f32 / 50.0 + 0.05;
        *ticks = *ticks * 0.95 + result.ticks as f32;
    }

    fn job(&mut self, known: &Knowledge, spent: u64, left: u64) -> Job {
        // A small budget gets shorter jobs, so that there are still about a hundred.
        let shortest = (known.engine.settings.frames / 100).clamp(16, 64);
        // New games get a third of the first ticks. Making one may mean generating a level, so later on it is
        // done about as seldom as in random play.
        let needs_a_game = self.games <= (spent / (3 * shortest)).min(48 + spent / 2000);
        let chosen = known.corpus.choose(&mut self.rng);
        let (feature, entry) = chosen.filter(|_| !needs_a_game).unzip();
        let start = entry.cloned().unwrap_or_else(|| {
            self.games += 1;
            let seed = self.first_seed.take().unwrap_or_else(|| self.rng.u64(..));
            Entry::new(Origin::new_game(seed), Context::default())
        });
        let bot = self.choose_player().checked_sub(1);
        let plan = if bot.is_some() || entry.is_none() { Plan::Roam(bot) } else { Plan::Climb };
        // No one length suits all games.
        let mut ticks = shortest + (self.state_bytes / BYTES_FOR_A_TICK).min(1024) as u64;
        while ticks < spent / 64 && self.rng.bool() {
            ticks *= 2;
        }
        let (ticks, limit) = (ticks.min(left), (2 * ticks + 4 * shortest).min(left));
        start.spent.fetch_add(ticks, Relaxed);
        Job { start, feature, plan, ticks, limit, room: 0, seed: self.rng.u64(..) }
    }

    /// A player that earns nothing keeps a small share, since the game may yet come to suit it.
    fn choose_player(&mut self) -> usize {
        let rates = self.earnings.iter().map(|(earned, ticks)| earned / ticks);
        let best = rates.clone().fold(0.0, f32::max);
        let shares = rates.map(|rate| (rate / best * (rate / best)).max(0.05));
        weighted(&mut self.rng, shares).unwrap_or_default()
    }
}
