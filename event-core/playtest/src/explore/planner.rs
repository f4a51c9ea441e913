//! Shares the ticks out. Each pursuit has a fixed part, so that none can crowd out the others, and gives
//! it to the goal that has had the least.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use fastrand::Rng;

use super::corpus::{Corpus, Goal};
use super::run::{Job, Knowledge, Plan, Run, Start};
use super::signs::{Aspect, Known};
use crate::dice::below;
use crate::play::Origin;

/// A run that passes a goal counts as this many ticks played from it. So rare goals come first.
const TICKS_FOR_A_HIT: u64 = 4;
/// Waits and holds start at this length, and each is as long as twice all before it.
const FIRST_DRILL: u64 = 32;
const LONGEST_RUN: u64 = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Pursuit {
    NewGames,
    /// Playing on from where a type or a variant was sent, or from real play.
    Kinds,
    /// From where a number was at its highest or lowest.
    Records,
    Sizes,
    Cells,
    /// From where most of a kind had been sent.
    Counts,
    Waits,
    Holds,
}

fn t(name: &str, default: f32) -> f32 {
    static M: std::sync::LazyLock<std::collections::HashMap<String, f32>> =
        std::sync::LazyLock::new(|| {
            std::env::vars().filter_map(|(k, v)| Some((k, v.parse().ok()?))).collect()
        });
    M.get(name).copied().unwrap_or(default)
}
pub use self::t2 as tune;
pub fn t2(name: &str, default: f32) -> f32 {
    t(name, default)
}

const SHARES: [(Pursuit, u64); 8] = [
    (Pursuit::NewGames, 3),
    (Pursuit::Kinds, 10),
    (Pursuit::Records, 10),
    (Pursuit::Sizes, 3),
    (Pursuit::Cells, 4),
    (Pursuit::Counts, 5),
    (Pursuit::Waits, 4),
    (Pursuit::Holds, 4),
];

/// What a job's ticks are booked to.
#[derive(Clone, Copy)]
pub struct Account {
    pursuit: Pursuit,
    /// A goal, or for a hold an action.
    place: usize,
}

pub struct Planner {
    pub rng: Rng,
    first_seed: Option<u64>,
    spent: [u64; SHARES.len()],
    /// For each action, the ticks that it was held for.
    held: Vec<u64>,
}

/// The goals or the actions of one pursuit: the bits of a rank, which sort as the number does, and a place.
type Queue = BinaryHeap<Reverse<(u32, usize)>>;

impl Planner {
    pub fn new(seed: u64, actions: usize) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            first_seed: Some(seed),
            spent: [0; SHARES.len()],
            held: vec![0; actions],
        }
    }

    /// Jobs for about `wanted` ticks, which cannot take more than `left`.
    pub fn plan(
        &mut self,
        corpus: &Corpus,
        knowledge: &Knowledge,
        mut wanted: u64,
        mut left: u64,
    ) -> Vec<(Job, Account)> {
        let (mut queues, mut spent, mut jobs) =
            (self.queues(corpus, knowledge), self.spent, Vec::new());
        let kinds =
            Vec::from_iter(queues[Pursuit::Kinds as usize].iter().map(|&Reverse((_, goal))| goal));
        while wanted > 0 && left > 0 {
            let is_open = |&&(pursuit, _): &&(Pursuit, u64)| {
                pursuit == Pursuit::NewGames || !queues[pursuit as usize].is_empty()
            };
            let due = SHARES
                .iter()
                .filter(is_open)
                .min_by_key(|&&(pursuit, share)| spent[pursuit as usize] * 60 / share);
            let pursuit = due.map_or(Pursuit::NewGames, |&(pursuit, _)| pursuit);
            let queue = &mut queues[pursuit as usize];
            let Reverse((rank, place)) = queue.pop().unwrap_or_default();
            let state = |goal: usize| corpus.goals[goal].start.clone();
            let (start, plan) = match pursuit {
                Pursuit::NewGames => {
                    (None, Plan::Play { patience: self.patience(spent[pursuit as usize] * 4) })
                }
                Pursuit::Waits => {
                    (state(place), Plan::Wait { frames: next_drill(corpus.goals[place].waited) })
                }
                Pursuit::Holds => {
                    let start = kinds
                        .get(below(&mut self.rng, kinds.len() * 3 / 2 + 1))
                        .copied()
                        .and_then(state);
                    (start, Plan::Hold { action: place, frames: next_drill(self.held[place]) })
                }
                _ => {
                    let (goal, rank) = (&corpus.goals[place], f32::from_bits(rank));
                    let patience = self.patience(goal.played);
                    let rank = rank + patience as f32 / knowledge.known.worth(goal.sign);
                    queue.push(Reverse((rank.to_bits(), place)));
                    (state(place), Plan::Play { patience })
                }
            };
            let (start, limit) =
                (start.unwrap_or_else(|| self.new_game()), (plan.frames() * 2 + 32).min(left));
            spent[pursuit as usize] += plan.frames();
            (wanted, left) = (wanted.saturating_sub(plan.frames()), left - limit);
            jobs.push((
                Job { start, plan, limit, seed: self.rng.u64(..) },
                Account { pursuit, place },
            ));
        }
        jobs
    }

    pub fn book(
        &mut self,
        Account { pursuit, place }: Account,
        job: &Job,
        run: &Run,
        corpus: &mut Corpus,
    ) {
        let ticks = run.play.frames.max(1);
        self.spent[pursuit as usize] += ticks;
        match pursuit {
            Pursuit::NewGames => {}
            // A drill that ended early is not tried again so soon.
            Pursuit::Waits => {
                let goal = &mut corpus.goals[place];
                (goal.waited, goal.is_still) = (
                    goal.waited + if run.is_still { ticks } else { job.plan.frames() },
                    run.is_still,
                );
            }
            Pursuit::Holds => self.held[place] += job.plan.frames(),
            _ => corpus.goals[place].played += if run.was_ignored { ticks * 4 } else { ticks },
        }
    }

    fn queues(
        &self,
        corpus: &Corpus,
        Knowledge { known, habits, .. }: &Knowledge,
    ) -> [Queue; SHARES.len()] {
        let mut ranks = [const { Vec::new() }; SHARES.len()];
        let mut add = |pursuit: Pursuit, rank: f32, place| {
            ranks[pursuit as usize].push(Reverse((rank.to_bits(), place)))
        };
        for (place, goal) in
            corpus.goals.iter().enumerate().filter(|(_, goal)| goal.start.is_some())
        {
            let (pursuit, had) = (
                pursuit_of(goal, known),
                8 + goal.played + goal.hits * tune("HIT", TICKS_FOR_A_HIT as f32) as u64,
            );
            add(pursuit, had as f32 / known.worth(goal.sign), place);
            if pursuit == Pursuit::Kinds && !goal.is_still {
                add(Pursuit::Waits, goal.waited as f32, place);
            }
        }
        for (action, &held) in self.held.iter().enumerate() {
            add(Pursuit::Holds, (held + FIRST_DRILL) as f32 / habits.safety(action), action);
        }
        ranks.map(Queue::from)
    }

    fn new_game(&mut self) -> Arc<Start> {
        Start::at(Origin::new_game(self.first_seed.take().unwrap_or_else(|| self.rng.u64(..))))
    }

    /// No one length suits all games, so each doubling of it gets about as many ticks. A goal's first runs
    /// are short, since one wrong input may undo what is new about it.
    fn patience(&mut self, played: u64) -> u64 {
        let mut patience = tune("MINP", 2.0) as u64;
        while patience
            < (tune("CAP0", 4.0) as u64 + played / tune("CAPD", 8.0) as u64).min(LONGEST_RUN)
            && self.rng.f32() < tune("DBL", 0.55)
        {
            patience *= 2;
        }
        patience
    }
}

fn pursuit_of(goal: &Goal, known: &Known) -> Pursuit {
    match goal.sign.aspect {
        Aspect::Seen | Aspect::Landmark => Pursuit::Kinds,
        Aspect::Cell => Pursuit::Cells,
        Aspect::Size => Pursuit::Sizes,
        Aspect::High | Aspect::Low if known.is_measure(goal.sign) => Pursuit::Counts,
        Aspect::High | Aspect::Low => Pursuit::Records,
    }
}

fn next_drill(so_far: u64) -> u64 {
    so_far.saturating_mul(2).clamp(FIRST_DRILL, 1 << 20)
}
