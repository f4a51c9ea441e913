//! The goals that runs have reached, each with a saved state to play on from.

use std::sync::Arc;

use super::habits::Habits;
use super::job::Start;
use super::known::Known;
use super::run::{Find, Run};
use super::signs::{Aspect, Sign};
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
    pub fn take_in(
        &mut self,
        run: Run,
        end: Place,
        known: &mut Known,
        habits: &mut Habits,
    ) -> Novelty {
        run.hits.iter().for_each(|&goal| known.hits[goal] += 1);
        let mut novelty = Novelty::None;
        for Find { signs, origin, memory, frames, mut answer } in run.finds {
            let start = Some(Arc::new(Start { origin, memory, place: Some(end.at(frames)) }));
            for sign in signs {
                match known.goals.get(&sign) {
                    Some(&goal) if std::mem::take(&mut known.is_wanted[goal]) => {
                        let goal = &mut self.goals[goal];
                        (goal.start, goal.is_still) = (start.clone(), false);
                        goal.renewal = (goal.played + goal.waited) * 3 / 2;
                    }
                    None if known.would_add(sign) => {
                        known.add(sign);
                        if let Some((cue, input)) = answer.take_if(|_| known.is_record(sign)) {
                            habits.learn_answer(cue, input);
                        }
                        let start = start.clone();
                        self.goals.push(Goal {
                            sign,
                            start,
                            played: 0,
                            waited: 0,
                            is_still: false,
                            renewal: FIRST_RENEWAL,
                        });
                        novelty = novelty.max(match sign.aspect {
                            Aspect::Seen => Novelty::Kind,
                            _ if known.is_count(sign) => Novelty::Count,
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
            goals.sort_by_key(|(_, goal)| (goal.sign.aspect != Aspect::Seen, goal.played));
            while bytes > MAX_BYTES
                && let Some((freed, goal)) = goals.pop()
            {
                (goal.start, bytes) = (None, bytes - freed);
            }
        }
    }
}

impl Goal {
    pub fn state_size(&self) -> usize {
        match self.start.as_ref().map(|start| &start.origin.state) {
            Some(State::Taken(snapshot)) => snapshot.bytes(),
            _ => 0,
        }
    }

    /// Its part of the state's bytes.
    fn bytes(&self) -> usize {
        self.start.as_ref().map_or(0, |start| self.state_size() / Arc::strong_count(start))
    }
}
