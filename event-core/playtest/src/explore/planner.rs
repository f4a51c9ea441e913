//! Shares the ticks out: between new games and the entries of the corpus, and between the search and the bots.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;

use super::corpus::{Entry, MAX_BYTES};
use super::job::{Job, JobResult, Plan};
use crate::dice::weighted;
use crate::play::{Origin, Script};
use crate::reading::mix;
use crate::{knob, on};

/// A round spends this part of the ticks so far. Early ones are small, since a job learns only from
/// the rounds before its own. Later ones have a job for each core.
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
    pub fn new(seed: u64, bots: usize) -> Self {
        let (rng, earnings) = (Rng::with_seed(seed), vec![(0.0, 0.0); 1 + bots]);
        Self { rng, first_seed: Some(seed), games: 0, state_bytes: 0, earnings }
    }

    /// Each recording changes the later draws, so a search that starts from other plays goes other ways.
    pub fn follow(&mut self, Script { origin, play }: &Script, obeys_rules: bool) -> Job {
        let bytes = play.steps.iter().flat_map(|step| &step.input.bytes);
        let seed = bytes.fold(mix(self.rng.u64(..), play.frames), |seed, &it| mix(seed, it.into()));
        self.rng.seed(seed);
        let (start, plan) =
            (Entry::new(origin.clone(), None), Plan::Follow { play: play.clone(), obeys_rules });
        Job { start, feature: None, plan, ticks: play.frames, limit: play.frames, room: MAX_BYTES, seed }
    }

    /// The jobs of the round after `spent` ticks. They cannot take more than `left`.
    pub fn plan(&mut self, knowledge: &super::job::Knowledge, spent: u64, mut left: u64) -> Vec<Job> {
        let (mut wanted, mut jobs) =
            ((spent / knob!("round", 16.0) as u64).clamp(1, LONGEST_ROUND), Vec::new());
        let (_, shares) = (ROUND_SHARE, self.shares());
        while wanted > 0
            && left > 0
            && (jobs.is_empty() || (jobs.len() + 1) * self.state_bytes < MAX_BYTES)
        {
            // Making a game may mean generating a level, so it is done about as seldom as in random play.
            let is_due = self.games
                <= ((spent as f32).sqrt() * knob!("games", 0.5)).max(spent as f32 / 2000.0) as u64;
            let chosen = knowledge.corpus.choose(&mut self.rng, &knowledge.statistics.visits, knob!("steady", 0.4)).filter(|_| !is_due);
            let (entry, feature, is_steady) = (chosen.map(|it| it.0), chosen.map(|it| it.1), chosen.is_some_and(|it| it.2));
            let bot =
                weighted(&mut self.rng, shares.iter().copied()).and_then(|it| it.checked_sub(1));
            let roams = bot.is_some()
                || self.rng.f32()
                    < if entry.is_some() { knob!("roam", 0.25) } else { knob!("roam_new", 0.75) };
            // No one length suits all games.
            let mut ticks =
                knob!("job", 32.0) as u64 + (self.state_bytes / BYTES_FOR_A_TICK).min(1024) as u64;
            while ticks < spent / knob!("longest", 64.0) as u64 && self.rng.f32() < knob!("job_doubling", 0.5) {
                ticks *= 2;
            }
            if is_steady {
                ticks = (ticks * knob!("steady_len", 2.0) as u64).min(32 + spent / 8);
            }
            if entry.is_none() {
                ticks = ticks.max(((spent as f32).sqrt() * knob!("new_len", 0.5)) as u64);
            }
            let start = entry.cloned().unwrap_or_else(|| self.new_game());
            let (ticks, limit) = (ticks.min(left), (2 * ticks + 256).min(left));
            start.spent.fetch_add(ticks, Relaxed);
            (wanted, left) = (wanted.saturating_sub(ticks), left - limit);
            let plan = if roams { Plan::Roam(bot) } else { Plan::Climb };
            jobs.push(Job { start, feature, plan, ticks, limit, room: 0, seed: self.rng.u64(..) });
        }
        // A thread can keep its game from job to job only while the seed stays the same.
        jobs.sort_by_key(|job| job.start.origin.seed);
        let room = MAX_BYTES / jobs.len();
        jobs.into_iter().map(|job| Job { room, ..job }).collect()
    }

    /// Notes what came of a job, which has added `finds` entries to the corpus.
    pub fn book(&mut self, job: &Job, result: &JobResult, finds: usize) {
        job.start.spent.fetch_add(result.penalty, Relaxed);
        self.state_bytes =
            self.state_bytes.max(Entry::new(result.last_run.origin.clone(), None).bytes());
        if knob!("debug", 0.0) > 0.0 {
            let n = job.feature.map_or("new".into(), |f| format!("{} {}", crate::name_of(f.path), match f.aspect { super::corpus::Aspect::Highest => "hi", super::corpus::Aspect::Lowest => "lo", super::corpus::Aspect::Present => "present", _ => "value" }));
            let mut t = crate::TICKS.lock().unwrap(); let e = t.entry(n).or_default(); e[0] += result.ticks; e[1] += 1; e[2] += finds as u64;
        }
        let player = match job.plan {
            Plan::Follow { .. } => return,
            Plan::Roam(Some(bot)) => 1 + bot,
            _ => 0,
        };
        // Once finds are rare, the one whose inputs change the game is the likelier to make the next.
        let (earned, ticks) = &mut self.earnings[player];
        *earned = *earned * 0.95 + finds as f32 + result.statistics.moving as f32 / 50.0;
        *ticks = *ticks * 0.95 + result.ticks as f32;
    }

    /// A player that earns nothing keeps a small share, since the game may yet come to suit it.
    fn shares(&self) -> Vec<f32> {
        let rates = Vec::from_iter(
            self.earnings.iter().map(|(earned, ticks)| (earned + 1.0) / (ticks + 10.0)),
        );
        let best = rates.iter().copied().fold(0.0, f32::max);
        rates
            .iter()
            .map(|rate| if on!("earn") { (rate / best * (rate / best)).max(0.05) } else { 1.0 })
            .collect()
    }

    fn new_game(&mut self) -> Arc<Entry> {
        self.games += 1;
        Entry::new(
            Origin::new_game(self.first_seed.take().unwrap_or_else(|| self.rng.u64(..))),
            None,
        )
    }
}
