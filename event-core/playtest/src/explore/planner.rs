//! Plans the jobs of each round. It divides the ticks between new games and corpus entries, and between the
//! search's own player and the user's bots.

use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;

use super::corpus::{CorpusEntry, MAX_BYTES};
use super::job::{Job, JobResult, Knowledge, Plan};
use super::player::Context;
use crate::dice::weighted;
use crate::engine::Engine;
use crate::play::{PlayOrigin, Script};
use crate::reading::mix;

/// Each round of parallel jobs is planned to take the ticks that the search has spent so far, divided by
/// this number. So early rounds are small, which matters because a job learns only from earlier rounds.
/// Later rounds are large enough to keep every core busy.
const ROUND_SHARE: u64 = 16;
const LONGEST_ROUND: u64 = 1 << 16;
/// The size in bytes of the game's saved state, divided by this number, is added to a job's ticks, so that
/// loading a large state does not take most of the job's time.
const BYTES_FOR_A_TICK: usize = 1 << 10;

pub struct Planner {
    rng: Rng,
    /// The seed for the first new game, until that game has been planned.
    first_seed: Option<u64>,
    /// How many new games have been planned.
    games: u64,
    /// The size of the largest restore point that a job has started from.
    state_bytes: usize,
    /// For each player, a reward for the new states that it has found, and the ticks that it has used. Both
    /// sums decay, so recent jobs count most. The search's own player comes first, and then the user's
    /// bots.
    earnings: Vec<(f32, f32)>,
}

impl Planner {
    pub fn new(Engine { settings, bots, .. }: &Engine) -> Self {
        let rng = Rng::with_seed(settings.seed);
        let earnings = vec![(1.0, 10.0); 1 + bots];
        Self { rng, first_seed: Some(settings.seed), games: 0, state_bytes: 0, earnings }
    }

    /// Creates a job that plays a recorded script. It also mixes the script's inputs into the planner's
    /// random generator, so that a search which starts from different recordings makes different choices.
    pub fn follow(&mut self, Script { origin, play }: &Script, obeys_rules: bool) -> Job {
        let bytes = play.steps.iter().flat_map(|step| &step.input.bytes);
        let seed = bytes.fold(mix(self.rng.u64(..), play.frames), |seed, &it| mix(seed, it.into()));
        self.rng.seed(seed);
        let start = CorpusEntry::new(origin.clone(), Context::default());
        let ticks = play.frames;
        let plan = Plan::Follow { play: play.clone(), obeys_rules };
        Job { start, feature: None, plan, ticks, limit: ticks, room: MAX_BYTES, seed }
    }

    /// Plans the jobs of the next round. `spent` is how many ticks the search has used, and the jobs
    /// together cannot take more than `left` ticks.
    pub fn plan(&mut self, known: &Knowledge, spent: u64, mut left: u64) -> Vec<Job> {
        let mut wanted = (spent / ROUND_SHARE).clamp(1, LONGEST_ROUND);
        let mut jobs = Vec::new();
        while wanted > 0 && left > 0 && jobs.len() * 2 * self.state_bytes < MAX_BYTES {
            let job = self.job(known, spent, left);
            wanted = wanted.saturating_sub(job.ticks);
            left -= job.limit;
            jobs.push(job);
        }
        // Put jobs with the same seed next to each other, because only they can reuse one game.
        jobs.sort_by_key(|job| job.start.origin.seed);
        let room = MAX_BYTES / jobs.len();
        jobs.into_iter().map(|job| Job { room, ..job }).collect()
    }

    /// Rewards the player that ran a job, which affects how many ticks that player gets later. `finds` is
    /// how many of the job's corpus entries were new to the search.
    pub fn record_result(&mut self, job: &Job, result: &JobResult, finds: usize) {
        self.state_bytes = self.state_bytes.max(job.start.bytes());
        let (earned, ticks) = match job.plan {
            Plan::Follow { .. } => return,
            Plan::Roam(Some(bot)) => &mut self.earnings[1 + bot],
            _ => &mut self.earnings[0],
        };
        // Inputs that change the state earn a small reward too. Once new states are rare, the player whose
        // inputs still have an effect is the most likely to find the next one.
        *earned = *earned * 0.95 + finds as f32 + result.statistics.moving as f32 / 50.0 + 0.05;
        *ticks = *ticks * 0.95 + result.ticks as f32;
    }

    fn job(&mut self, known: &Knowledge, spent: u64, left: u64) -> Job {
        // With a small budget, make the jobs shorter, so that there are still about a hundred of them.
        let shortest = (known.engine.settings.frames / 100).clamp(16, 64);
        // At first, new games get a third of the ticks. Making a game may be slow, for example if it
        // generates a level, so after 48 games only one more is made for each 2,000 ticks.
        let needs_a_game = self.games <= (spent / (3 * shortest)).min(48 + spent / 2000);
        let chosen = known.corpus.choose(&mut self.rng);
        let (feature, entry) = chosen.filter(|_| !needs_a_game).unzip();
        let start = entry.cloned().unwrap_or_else(|| {
            self.games += 1;
            let seed = self.first_seed.take().unwrap_or_else(|| self.rng.u64(..));
            CorpusEntry::new(PlayOrigin::new_game(seed), Context::default())
        });
        let bot = self.choose_player().checked_sub(1);
        let plan = if bot.is_some() || entry.is_none() { Plan::Roam(bot) } else { Plan::Climb };
        // Vary the job's length at random, because no single length suits all games.
        let mut ticks = shortest + (self.state_bytes / BYTES_FOR_A_TICK).min(1024) as u64;
        while ticks < spent / 64 && self.rng.bool() {
            ticks *= 2;
        }
        let limit = (2 * ticks + 4 * shortest).min(left);
        let ticks = ticks.min(left);
        start.spent.fetch_add(ticks, Relaxed);
        Job { start, feature, plan, ticks, limit, room: 0, seed: self.rng.u64(..) }
    }

    /// Picks who plays the next job: 0 for the search's own player, or 1 plus the index of a bot. Players
    /// that have found more for each tick are picked more often. A player that finds nothing keeps a small
    /// share, because it may do better later in the game.
    fn choose_player(&mut self) -> usize {
        let rates = self.earnings.iter().map(|(earned, ticks)| earned / ticks);
        let best = rates.clone().fold(0.0, f32::max);
        let shares = rates.map(|rate| (rate / best * (rate / best)).max(0.05));
        weighted(&mut self.rng, shares).unwrap_or_default()
    }
}
