//! The saved states, and which one is played from next: the one that has had the least, for its worth.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::run::{Job, Plan, Run, Saved, Start};
use super::signs::{Aspect, Known, Sign};
use super::trails::Place;

/// Past this many bytes of saves, the least promising are dropped.
const MAX_BYTES: usize = 512 << 20;
/// A run that passes a goal counts as this many ticks spent on it. So rare goals come first.
const TICKS_FOR_A_HIT: u64 = 4;
const FIRST_RENEWAL: u64 = 128;
const SHORTEST_WAIT: u64 = 16;

#[derive(Default)]
pub struct Corpus {
    goals: Vec<Goal>,
    entries: Vec<Entry>,
    /// The entries that have not been dropped.
    live: Vec<usize>,
}

/// A sign, and the state that came after it.
struct Goal {
    sign: Sign,
    entry: usize,
    hits: u64,
    /// The ticks that were spent on its earlier states.
    spent: u64,
    /// Once this many are, the next run that passes it gives it a new state. The old one may be a lost
    /// game, and another brings other things along.
    renewal: u64,
}

struct Entry {
    start: Option<Arc<Start>>,
    spent: u64,
    waited: u64,
    /// Where the next wait goes on, unless waiting changes nothing.
    rested: Option<Arc<Start>>,
}

/// What a run found that no other had.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Novelty {
    None,
    Value,
    /// A type or a variant.
    Kind,
}

pub struct Queue<'a> {
    entries: &'a [Entry],
    /// Each with the bits of its rank, which sort as the number does, and what a tick adds to that.
    heap: BinaryHeap<Reverse<(u32, usize, u32)>>,
    /// A wait goes on from the last, so an entry has one in a round.
    waiting: Vec<usize>,
}

impl Corpus {
    pub fn queue(&mut self, known: &Known) -> Queue<'_> {
        let mut ranks = vec![None::<(f32, f32)>; self.live.len()];
        for goal in &self.goals {
            let (worth, Ok(place)) = (known.worth(goal.sign), self.live.binary_search(&goal.entry))
            else {
                continue;
            };
            let had = 8 + goal.spent + self.entries[goal.entry].spent + goal.hits * TICKS_FOR_A_HIT;
            let rank = had as f32 / worth;
            if worth > 0.0 && ranks[place].is_none_or(|(best, _)| rank < best) {
                ranks[place] = Some((rank, 1.0 / worth));
            }
        }
        let ranked = self.live.iter().zip(ranks).filter_map(|(&entry, rank)| {
            rank.map(|(rank, step)| Reverse((rank.to_bits(), entry, step.to_bits())))
        });
        let mut ranked = Vec::from_iter(ranked);
        self.drop_all_but(&mut ranked);
        Queue { entries: &self.entries, heap: ranked.into(), waiting: Vec::new() }
    }

    fn drop_all_but(&mut self, ranked: &mut Vec<Reverse<(u32, usize, u32)>>) {
        let bytes =
            |&Reverse((_, entry, _)): &Reverse<(u32, usize, u32)>| self.entries[entry].bytes();
        if ranked.iter().map(bytes).sum::<usize>() > MAX_BYTES {
            ranked.sort_unstable_by_key(|&Reverse(rank)| rank);
            let mut total = 0;
            ranked.retain(|ranked| {
                total += bytes(ranked);
                total <= MAX_BYTES
            });
            ranked.sort_unstable_by_key(|&Reverse((_, entry, _))| entry);
        }
        let kept = Vec::from_iter(ranked.iter().map(|&Reverse((_, entry, _))| entry));
        for &entry in self.live.iter().filter(|entry| kept.binary_search(entry).is_err()) {
            (self.entries[entry].start, self.entries[entry].rested) = (None, None);
        }
        self.live = kept;
    }

    pub fn take_in(&mut self, job: &Job, run: Run, end: Place, known: &mut Known) -> Novelty {
        run.hits.iter().for_each(|&goal| self.goals[goal].hits += 1);
        if let Some((_, place)) = job.start.found {
            let entry = &mut self.entries[place];
            entry.spent += end.frames.max(1) * if run.was_ignored { 8 } else { 1 };
            if let Plan::Wait { frames } = job.plan {
                let rested = run.rested.filter(|it| it.origin.save != job.start.origin.save);
                (entry.waited, entry.rested) =
                    (entry.waited + frames, rested.map(|it| start(it, end, place)));
            }
        }
        let mut novelty = Novelty::None;
        for (saved, signs) in run.finds {
            let (entry, mut is_kept) = (self.entries.len(), false);
            for sign in signs {
                match known.goals.get(&sign) {
                    Some(&goal) if std::mem::take(&mut known.is_wanted[goal]) => {
                        let goal = &mut self.goals[goal];
                        let spent = goal.spent + self.entries[goal.entry].spent;
                        *goal = Goal { entry, spent, renewal: spent * 2, ..*goal };
                    }
                    None if known.would_add(sign) => {
                        known.add(sign);
                        self.goals.push(Goal {
                            sign,
                            entry,
                            hits: 0,
                            spent: 0,
                            renewal: FIRST_RENEWAL,
                        });
                        novelty = novelty.max(if sign.aspect == Aspect::Seen {
                            Novelty::Kind
                        } else {
                            Novelty::Value
                        });
                    }
                    _ => continue,
                }
                is_kept = true;
            }
            if is_kept {
                let start = Some(start(saved, end, entry));
                self.entries.push(Entry { rested: start.clone(), start, spent: 0, waited: 0 });
                self.live.push(entry);
            }
        }
        novelty
    }

    /// Marks the goals that could use another state.
    pub fn renew(&self, known: &mut Known) {
        for (goal, is_wanted) in self.goals.iter().zip(&mut known.is_wanted) {
            *is_wanted =
                goal.spent + self.entries[goal.entry].spent >= goal.renewal.max(FIRST_RENEWAL);
        }
    }
}

fn start(Saved { origin, memory, frames }: Saved, leg: Place, entry: usize) -> Arc<Start> {
    Arc::new(Start { origin, memory, found: Some((leg.at(frames), entry)) })
}

impl Entry {
    fn bytes(&self) -> usize {
        let saves =
            [&self.start, &self.rested].into_iter().flatten().flat_map(|it| &it.origin.save);
        saves.map(|save| save.len()).sum()
    }
}

impl Queue<'_> {
    pub fn next(&mut self, patience: u64) -> Option<(Arc<Start>, Plan)> {
        let Reverse((rank, place, step)) = self.heap.pop()?;
        let entry = &self.entries[place];
        // Up to a third of an entry's ticks are one long wait.
        let frames = (entry.waited / 2).max(SHORTEST_WAIT);
        let (start, plan) = match &entry.rested {
            Some(rested)
                if 3 * (entry.waited + frames) <= entry.spent && !self.waiting.contains(&place) =>
            {
                self.waiting.push(place);
                (rested, Plan::Wait { frames })
            }
            _ => (entry.start.as_ref()?, Plan::Play { patience }),
        };
        let rank = f32::from_bits(rank) + f32::from_bits(step) * plan.frames() as f32;
        self.heap.push(Reverse((rank.to_bits(), place, step)));
        Some((Arc::clone(start), plan))
    }
}
