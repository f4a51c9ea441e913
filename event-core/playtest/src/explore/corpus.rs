//! The goals that runs have reached, each with a saved state to play on from.

use std::sync::Arc;

use super::run::{Run, Start};
use super::signs::{Aspect, Known, Sign};
use super::trails::Place;
use crate::play::State;

/// Past this many bytes of saves, those that have been played from most are dropped.
const MAX_BYTES: usize = 512 << 20;
const FIRST_RENEWAL: u64 = 64;

#[derive(Default)]
pub struct Corpus {
    pub goals: Vec<Goal>,
}

pub struct Goal {
    pub sign: Sign,
    /// The state after the tick that reached it. Other goals may share it.
    pub start: Option<Arc<Start>>,
    /// How many runs have passed it.
    pub hits: u64,
    /// The ticks that were played from it, and those that were waited.
    pub played: u64,
    pub waited: u64,
    /// Whether a wait changes nothing in its state.
    pub is_still: bool,
    /// Once this many are spent, the next run that passes it gives it a new state. The old one may be a
    /// lost game, and another brings other things along.
    renewal: u64,
}

/// What a run found that no other had.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Novelty {
    None,
    Count,
    Value,
    /// A type or a variant.
    Kind,
}

impl Corpus {
    pub fn take_in(&mut self, run: Run, end: Place, known: &mut Known) -> Novelty {
        run.hits.iter().for_each(|&goal| self.goals[goal].hits += 1);
        let mut novelty = Novelty::None;
        for (saved, signs) in run.finds {
            let (origin, memory, place) = (saved.origin, saved.memory, Some(end.at(saved.frames)));
            let start = Some(Arc::new(Start { origin, memory, place }));
            for sign in signs {
                match known.goals.get(&sign) {
                    Some(&goal) if std::mem::take(&mut known.is_wanted[goal]) => {
                        let goal = &mut self.goals[goal];
                        (goal.start, goal.is_still) = (start.clone(), false);
                        goal.renewal = (goal.played + goal.waited) * 3 / 2;
                    }
                    None if known.would_add(sign) => {
                        known.add(sign);
                        let start = start.clone();
                        self.goals.push(Goal {
                            sign,
                            start,
                            hits: 0,
                            played: 0,
                            waited: 0,
                            is_still: false,
                            renewal: FIRST_RENEWAL,
                        });
                        novelty = novelty.max(match sign.aspect {
                            Aspect::Seen => Novelty::Kind,
                            _ if known.is_measure(sign) => Novelty::Count,
                            _ => Novelty::Value,
                        });
                    }
                    _ => {}
                }
            }
        }
        novelty
    }

    /// Drops the states that are of no more use, and marks the goals that could use another.
    pub fn tidy(&mut self, known: &mut Known) {
        for (place, goal) in self.goals.iter_mut().enumerate() {
            goal.start.take_if(|_| known.worth(goal.sign) == 0.0);
            known.is_wanted[place] =
                goal.start.is_some() && goal.played + goal.waited >= goal.renewal;
        }
        let mut bytes = self.goals.iter().map(Goal::bytes).sum::<usize>();
        if bytes > MAX_BYTES {
            let mut goals = Vec::from_iter(self.goals.iter_mut().map(|goal| (goal.bytes(), goal)));
            goals.sort_by_key(|(_, goal)| {
                (goal.sign.aspect != Aspect::Seen, goal.played + goal.hits)
            });
            while bytes > MAX_BYTES
                && let Some((freed, goal)) = goals.pop()
            {
                (goal.start, bytes) = (None, bytes - freed);
            }
        }
    }
}

impl Goal {
    /// Its part of the save.
    fn bytes(&self) -> usize {
        match &self.start {
            Some(start) => match &start.origin.state {
                State::Taken(snapshot) => snapshot.size() / Arc::strong_count(start),
                _ => 0,
            },
            None => 0,
        }
    }
}
