//! Shares the ticks out. Each pursuit has a fixed part, so that none can crowd out the others, and gives
//! it to the goal that has had the least.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use fastrand::Rng;

use super::corpus::{Corpus, Goal};
use super::job::{Job, Knowledge, Plan, Start};
use super::known::Known;
use super::run::Run;
use super::signs::Aspect;
use crate::dice::below;
use crate::play::Origin;

/// Waits and holds start at this length, and each is as long as twice all before it.
const FIRST_DRILL: u64 = 32;
const LONGEST_RUN: u64 = 4096;
/// Stands for a goal, in a wait from the start of a game.
const NEW_GAME: usize = usize::MAX;
/// A run that finds things may take twice its plan, and this many frames.
const OVERTIME: u64 = 256;
/// The shortest run grows by a frame for so many bytes of its state, and so many ticks with no find.
const BYTES_FOR_A_FRAME: usize = 16 << 10;
const STALE_TICKS_FOR_A_FRAME: u64 = 1024;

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

const SHARES: [(Pursuit, u64); 8] = [
    (Pursuit::NewGames, 3),
    (Pursuit::Kinds, 14),
    (Pursuit::Records, 16),
    (Pursuit::Sizes, 5),
    (Pursuit::Cells, 4),
    (Pursuit::Counts, 8),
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
    /// The ticks since the last find that was no mere count.
    pub stale: u64,
    spent: [u64; SHARES.len()],
    /// For each action, the ticks that it was held for.
    held: Vec<u64>,
    /// The ticks that new games were left alone for, unless that changes nothing.
    idled: Option<u64>,
}

/// The goals or the actions of one pursuit: the bits of a rank, which sort as the number does, and a place.
type Queue = BinaryHeap<Reverse<(u32, usize)>>;

impl Planner {
    pub fn new(seed: u64, actions: usize) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            first_seed: Some(seed),
            stale: 0,
            spent: [0; SHARES.len()],
            held: vec![0; actions],
            idled: Some(0),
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
        let (total, state) =
            (spent.iter().sum::<u64>(), |goal: usize| corpus.goals[goal].start.clone());
        while wanted > 0 && left > 0 {
            let pursuit = due(&spent, &queues);
            let queue = &mut queues[pursuit as usize];
            let Reverse((rank, place)) = queue.pop().unwrap_or_default();
            let (start, plan) = match pursuit {
                // Starting a game may mean making a level.
                Pursuit::NewGames => {
                    (None, Plan::Play(self.patience(total, 0).max(total / 512).min(LONGEST_RUN)))
                }
                Pursuit::Waits if place == NEW_GAME => {
                    (None, Plan::Wait(next_drill(self.idled.unwrap_or(0))))
                }
                Pursuit::Waits => {
                    (state(place), Plan::Wait(next_drill(corpus.goals[place].waited)))
                }
                Pursuit::Holds => {
                    // A third start a new game.
                    let goal = kinds.get(below(&mut self.rng, kinds.len() * 3 / 2 + 1));
                    (goal.copied().and_then(state), Plan::Hold(place, next_drill(self.held[place])))
                }
                _ => {
                    let goal = &corpus.goals[place];
                    let is_fragile = matches!(pursuit, Pursuit::Records | Pursuit::Cells);
                    let patience = self.patience(
                        goal.played + if is_fragile { 0 } else { total / 8 },
                        goal.state_size(),
                    );
                    let rank = f32::from_bits(rank)
                        + patience as f32 / appeal(&knowledge.known, goal, place);
                    queue.push(Reverse((rank.to_bits(), place)));
                    (state(place), Plan::Play(patience))
                }
            };
            let (start, limit) = (
                start.unwrap_or_else(|| self.new_game()),
                (plan.frames() * 2 + OVERTIME).min(left),
            );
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
        self.stale += ticks;
        match pursuit {
            Pursuit::NewGames => {}
            Pursuit::Waits if place == NEW_GAME => {
                self.idled = self.idled.map(|it| it + job.plan.frames()).filter(|_| !run.is_still);
            }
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
            ranks[pursuit as usize].push(Reverse((rank.to_bits(), place)));
        };
        for (place, goal) in
            corpus.goals.iter().enumerate().filter(|(_, goal)| goal.start.is_some())
        {
            let pursuit = pursuit_of(goal, known);
            add(pursuit, (8 + goal.played) as f32 / appeal(known, goal, place), place);
            if pursuit == Pursuit::Kinds && !goal.is_still {
                add(Pursuit::Waits, goal.waited as f32, place);
            }
        }
        if let Some(idled) = self.idled {
            add(Pursuit::Waits, idled as f32 / 4.0, NEW_GAME);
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
    fn patience(&mut self, played: u64, state_size: usize) -> u64 {
        // A load costs more the larger the state, and short runs are of no use once they find nothing.
        let least = (state_size / BYTES_FOR_A_FRAME) as u64 + self.stale / STALE_TICKS_FOR_A_FRAME;
        let mut patience = least.clamp(2, 48);
        while patience < (4 + played / 8).min(LONGEST_RUN) && self.rng.f32() < 0.6 {
            patience *= 2;
        }
        patience
    }
}

/// The pursuit that is furthest behind its share, of those that have something to do.
fn due(spent: &[u64; SHARES.len()], queues: &[Queue; SHARES.len()]) -> Pursuit {
    let open = SHARES
        .iter()
        .filter(|&&(it, _)| it == Pursuit::NewGames || !queues[it as usize].is_empty());
    let due = open.min_by_key(|&&(pursuit, share)| spent[pursuit as usize] * 64 / share);
    due.map_or(Pursuit::NewGames, |&(pursuit, _)| pursuit)
}

/// A goal that other runs pass anyway needs fewer of its own.
fn appeal(known: &Known, goal: &Goal, place: usize) -> f32 {
    known.worth(goal.sign) / (2 + known.hits[place]) as f32
}

fn pursuit_of(goal: &Goal, known: &Known) -> Pursuit {
    match goal.sign.aspect {
        Aspect::Seen | Aspect::Landmark => Pursuit::Kinds,
        Aspect::Cell => Pursuit::Cells,
        Aspect::Size => Pursuit::Sizes,
        Aspect::High | Aspect::Low if known.is_count(goal.sign) => Pursuit::Counts,
        Aspect::High | Aspect::Low => Pursuit::Records,
    }
}

fn next_drill(so_far: u64) -> u64 {
    so_far.saturating_mul(2).clamp(FIRST_DRILL, 1 << 20)
}
