//! The features that play has shown, each with saved games to go on from.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fastrand::Rng;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexMap;

use super::statistics::Statistics;
use crate::dice::weighted;
use crate::play::{Input, Origin, Play, Script, State};
use crate::{knob, on};

/// The corpus keeps this many bytes of saved games, and the jobs of a round may save as many again.
pub const MAX_BYTES: usize = 256 << 20;
/// A path that takes ever new values stops being news after this many.
const VALUES_OF_A_PATH: u32 = 256;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature {
    pub path: u64,
    pub aspect: Aspect,
}

/// A feature comes with a level. That is 0 but for `Highest` and `Lowest`, where a greater one is a record.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Aspect {
    Present,
    Highest,
    Lowest,
    Value(i32),
}

/// A saved game, with what the player knew there.
pub struct Entry {
    pub origin: Origin,
    pub last_input: Option<Input>,
    pub situation: u64,
    pub cue: u64,
    pub part: f32,
    /// The ticks that were played from here. Those that led to the end of the game count several times.
    pub spent: AtomicU64,
}

#[derive(Clone, Default)]
pub struct Corpus {
    goals: IndexMap<Feature, Goal, FixedState>,
    /// For each path, how many of its values are features.
    values: HashMap<u64, u32>,
}

#[derive(Clone)]
struct Goal {
    level: i32,
    /// The best comes last. It may be a lost game, so the records before it stay for a while.
    entries: Vec<(i32, Arc<Entry>)>,
    worth: f32,
    wins: u32,
    drift: f32,
    /// Once the best entry has had this many ticks, the next game that comes as far takes its place.
    renewal: u64,
}

impl Entry {
    pub fn new(origin: Origin, last_input: Option<Input>) -> Arc<Self> {
        Arc::new(Self { origin, last_input, situation: 0, cue: 0, part: 1.0, spent: AtomicU64::new(0) })
    }

    pub fn bytes(&self) -> usize {
        if let State::Taken(snapshot) = &self.origin.state { snapshot.bytes() } else { 0 }
    }
}

impl Corpus {
    pub fn is_new(&self, feature: Feature, level: i32) -> bool {
        match (self.goals.get(&feature), feature.aspect) {
            (Some(goal), _) => level > goal.level,
            (None, Aspect::Value(_)) => self.values.get(&feature.path) < Some(&VALUES_OF_A_PATH),
            (None, _) => true,
        }
    }

    /// Adds a feature that [is new](Self::is_new). With no entry, it only stops being news.
    pub fn add(&mut self, feature: Feature, level: i32, (worth, drift): (f32, f32), entry: Option<&Arc<Entry>>) {
        let goal =
            Goal { level, entries: Vec::new(), worth, wins: 0, drift, renewal: knob!("renewal", 64.0) as u64 };
        let goal = self.goals.entry(feature).or_insert(goal);
        if matches!(feature.aspect, Aspect::Value(_)) {
            let values = self.values.entry(feature.path).or_default();
            *values += 1;
            goal.worth /= *values as f32;
        }
        if level > goal.level {
            goal.wins += 1;
            goal.worth = worth * (1.0 + goal.wins.min(knob!("most_wins", 16.0) as u32) as f32).powf(knob!("local_wins", 1.0));
        }
        goal.level = level;
        goal.entries.extend(entry.map(|entry| (level, Arc::clone(entry))));
        goal.entries.drain(..goal.entries.len().saturating_sub(knob!("slots", 3.0) as usize));
    }

    /// Takes what is new in the corpus of a job, and returns how many entries that is.
    pub fn take_in(&mut self, other: &Self) -> usize {
        let mut new = Vec::new();
        for (&feature, Goal { entries, worth, .. }) in &other.goals {
            for (level, entry) in entries {
                if self.is_new(feature, *level) {
                    self.add(feature, *level, (*worth, 0.0), Some(entry));
                    new.push(Arc::as_ptr(entry));
                } else if let Some(Goal { entries, renewal, .. }) = self.goals.get_mut(&feature)
                    && let Some((_, best)) = entries.last_mut().filter(|it| it.0 == *level)
                    && best.spent.load(Relaxed) >= *renewal
                {
                    (*best, *renewal) = (Arc::clone(entry), *renewal * 3 / 2);
                }
            }
        }
        new.sort_unstable();
        new.dedup();
        new.len()
    }

    /// Brings each feature's worth up to date, and drops the least promising entries if they take too much room.
    pub fn reassess(&mut self, statistics: &Statistics) {
        for (feature, goal) in &mut self.goals {
            goal.drift = statistics.drift(*feature);
            let is_value = matches!(feature.aspect, Aspect::Value(_));
            let sharers = if is_value { self.values[&feature.path] } else { 1 };
            goal.worth = statistics.worth(feature.path) / sharers as f32 * (1.0 + goal.wins.min(knob!("most_wins", 16.0) as u32) as f32).powf(knob!("wins", 1.0));
        }
        let mut entries = self.distinct_entries();
        let mut bytes = entries.iter().map(|(_, entry)| entry.bytes()).sum::<usize>();
        while bytes > MAX_BYTES
            && let Some((_, entry)) = entries.pop()
        {
            bytes -= entry.bytes();
            let is_other = |(_, other): &(i32, Arc<Entry>)| !Arc::ptr_eq(other, &entry);
            self.goals.values_mut().for_each(|goal| goal.entries.retain(is_other));
        }
    }

    /// Chooses by chance, and prefers an entry that is worth much and has had few ticks.
    pub fn choose(&self, rng: &mut Rng, power: f32, visits: &HashMap<u64, u64>, (chance, least): (f32, f32)) -> Option<(&Arc<Entry>, Feature)> {
        if rng.f32() < chance {
            let steady = self.goals.iter().filter(|(_, goal)| goal.drift >= least);
            let entries = Vec::from_iter(steady.flat_map(|(&feature, goal)| goal.entries.iter().rev().zip([1.0, 0.5, 0.25, 0.12, 0.06, 0.06]).map(move |((_, it), part)| (goal.worth.powf(knob!("steady_worth", 2.0)) * part / ((it.spent.load(Relaxed) + 32) as f32).powf(if least > 8.0 { knob!("steady_power", 0.5) } else { knob!("local_steady_power", 1.0) }), it, feature))));
            if let Some(place) = weighted(rng, entries.iter().map(|it| it.0)) {
                return Some((entries[place].1, entries[place].2));
            }
        }
        let weights = Vec::from_iter(self.entries().map(|(worth, it, _)| {
            let s = (it.spent.load(Relaxed) + knob!("spent0", 8.0) as u64) as f32;
            let visits = (visits.get(&it.situation).copied().unwrap_or(0) + 200) as f32;
            let worth = match knob!("balance", 1.0) as u32 { 0 => worth, 1 => worth / visits.sqrt(), _ => worth / visits };
            if power > 1.0 { worth / s / s } else { worth / s }
        }));
        self.entries().nth(weighted(rng, weights.iter().copied())?).map(|(_, entry, feature)| (entry, feature))
    }

    /// The plays to the entries that are worth most, less those that lie on the way to another.
    pub fn furthest(&self, count: usize) -> Vec<Script> {
        let (mut plays, mut passed) = (Vec::new(), foldhash::HashSet::default());
        for (_, entry) in self.distinct_entries() {
            let own = entry.origin.history.as_ref();
            if plays.len() < count && own.is_some_and(|own| !passed.contains(&Arc::as_ptr(own))) {
                passed
                    .extend(std::iter::successors(own, |it| it.earlier.as_ref()).map(Arc::as_ptr));
                plays.push(Script { origin: entry.origin.clone(), play: Play::default() });
            }
        }
        plays
    }

    /// Each entry once, with the worth of all its features, the best first.
    fn distinct_entries(&self) -> Vec<(f32, Arc<Entry>)> {
        let mut entries = IndexMap::<_, _, FixedState>::default();
        for (worth, entry, _) in self.entries() {
            entries.entry(Arc::as_ptr(entry)).or_insert_with(|| (0.0, Arc::clone(entry))).0 +=
                worth;
        }
        let mut entries = Vec::from_iter(entries.into_values());
        entries.sort_by(|one, other| other.0.total_cmp(&one.0));
        entries
    }

    /// Each entry of each feature, with its part of the feature's worth.
    fn entries(&self) -> impl Iterator<Item = (f32, &Arc<Entry>, Feature)> + Clone {
        self.goals.iter().flat_map(|(&feature, goal)| {
            let _ = on!("x");
            let ranked = goal.entries.iter().rev().zip([1.0, 0.25, 0.1, 0.05, 0.05, 0.05]);
            ranked.map(move |((_, entry), part)| (goal.worth * part * entry.part, entry, feature))
        })
    }
}
