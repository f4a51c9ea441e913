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
/// An entry in which the game is over counts as if it had had this many ticks.
pub const HOPELESS: u64 = 1 << 30;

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
    pub size: u64,
    /// The ticks that were played from here. Those that led to the end of the game count several times.
    pub spent: AtomicU64,
}

#[derive(Clone, Default)]
pub struct Corpus {
    goals: IndexMap<Feature, Goal, FixedState>,
    /// For each path, how many of its values are features.
    values: HashMap<u64, u32>,
}

#[derive(Clone, Default)]
struct Goal {
    record: i32,
    /// One for each of the best levels, the best first.
    entries: Vec<(i32, Arc<Entry>)>,
    wins: u32,
    spent: u64,
    worth: f32,
    promise: f32,
}

impl Entry {
    pub fn new(origin: Origin, last_input: Option<Input>) -> Arc<Self> {
        Arc::new(Self { origin, last_input, situation: 0, cue: 0, part: 1.0, size: 0, spent: AtomicU64::new(0) })
    }

    pub fn bytes(&self) -> usize {
        if let State::Taken(snapshot) = &self.origin.state { snapshot.bytes() } else { 0 }
    }
    
    pub fn spent(&self) -> u64 { self.spent.load(Relaxed) }
}

impl Corpus {
    pub fn is_new(&self, feature: Feature, level: i32) -> bool {
        match (self.goals.get(&feature), feature.aspect) {
            (Some(goal), _) => level > goal.record,
            (None, Aspect::Value(_)) => self.values.get(&feature.path) < Some(&VALUES_OF_A_PATH),
            (None, _) => true,
        }
    }

    pub fn wants(&self, feature: Feature, level: i32, size: u64) -> bool {
        let Some(goal) = self.goals.get(&feature) else { return self.is_new(feature, level) };
        match goal.entries.binary_search_by(|it| level.cmp(&it.0)) {
            Ok(place) => {
                let rival = &goal.entries[place].1;
                let spent = rival.spent();
                if on!("tidy") { size < rival.size || spent >= knob!("grace", 64.0) as u64 && size <= rival.size + rival.size * spent / knob!("ageing", 4096.0) as u64 } else { spent >= knob!("grace", 64.0) as u64 }
            }
            Err(place) => place < if goal.promise > knob!("deep_from", 0.005) && goal.promise > 0.0 { knob!("deep", 12.0) } else { knob!("slots", 2.0) } as usize,
        }
    }

    /// Adds a feature that it [wants](Self::wants). With no entry, it only stops being news.
    pub fn add(&mut self, feature: Feature, level: i32, entry: Option<&Arc<Entry>>, known: Option<(&Self, &Statistics)>) {
        let goal = self.goals.entry(feature).or_insert_with(|| {
            *self.values.entry(feature.path).or_default() += u32::from(matches!(feature.aspect, Aspect::Value(_)));
            Goal { record: level, ..Goal::default() }
        });
        if level > goal.record { goal.spent = 0; }
        (goal.wins, goal.record) = (goal.wins + u32::from(level > goal.record), goal.record.max(level));
        if let Some((corpus, statistics)) = known {
            goal.assess(feature, self.values[&feature.path], statistics);
            goal.promise = corpus.goals.get(&feature).map_or(0.0, |it| it.promise);
        }
        if let Some(entry) = entry {
            goal.entries.retain(|it| it.0 != level && it.1.spent() < HOPELESS);
            goal.entries.insert(goal.entries.partition_point(|it| it.0 > level), (level, Arc::clone(entry)));
            goal.entries.truncate(if goal.promise > knob!("deep_from", 0.005) && goal.promise > 0.0 { knob!("deep", 12.0) } else { knob!("slots", 2.0) } as usize);
        }
    }

    pub fn charge(&mut self, feature: Option<Feature>, ticks: u64) {
        feature.and_then(|it| self.goals.get_mut(&it)).into_iter().for_each(|goal| goal.spent += ticks);
    }

    /// Takes what is new in the corpus of a job, and returns how many entries that is.
    pub fn take_in(&mut self, other: &Self) -> usize {
        let mut new = foldhash::HashSet::default();
        for (&feature, goal) in &other.goals {
            for (level, entry) in goal.entries.iter().rev() {
                new.extend(self.is_new(feature, *level).then_some(Arc::as_ptr(entry)));
                if self.wants(feature, *level, entry.size) {
                    self.add(feature, *level, Some(entry).filter(|it| it.spent() < HOPELESS), None);
                }
            }
            if self.is_new(feature, goal.record) { self.add(feature, goal.record, None, None); }
        }
        new.len()
    }

    /// Brings each feature's worth up to date, and drops the least promising entries if they take too much room.
    pub fn reassess(&mut self, statistics: &Statistics) {
        for (&feature, goal) in &mut self.goals {
            goal.assess(feature, self.values[&feature.path], statistics);
            goal.entries.retain(|(_, entry)| entry.spent() < HOPELESS);
        }
        let mut entries = self.distinct_entries();
        let mut bytes = entries.iter().map(|(_, entry)| entry.bytes()).sum::<usize>();
        while bytes > MAX_BYTES
            && let Some((_, entry)) = entries.pop()
        {
            bytes -= entry.bytes();
            entry.spent.store(HOPELESS, Relaxed);
        }
        self.goals.values_mut().for_each(|goal| goal.entries.retain(|(_, entry)| entry.spent() < HOPELESS));
    }

    /// Chooses by chance, and prefers an entry that is worth much and has had few ticks.
    pub fn choose(&self, rng: &mut Rng, visits: &HashMap<u64, u64>, chance: f32) -> Option<(&Arc<Entry>, Feature, bool)> {
        let is_steady = rng.f32() < chance && self.goals.values().any(|it| it.promise > knob!("steady_from", 0.0) && !it.entries.is_empty());
        let weights = Vec::from_iter(self.entries().map(|(goal, rank, it, _)| {
            if it.spent() >= HOPELESS { return 0.0; }
            if is_steady {
                return goal.promise.powf(knob!("promise", 2.0)) / (rank as f32 + 1.0).powf(knob!("steady_rank", 1.0)) / ((it.spent() + 32) as f32).powf(knob!("steady_power", 1.0)) / ((goal.spent + 1024) as f32).powf(knob!("steady_stale", 1.0));
            }
            let s = (it.spent() + knob!("spent0", 8.0) as u64) as f32 + goal.spent as f32 * knob!("stale", 1.0);
            let visits = (visits.get(&it.situation).copied().unwrap_or(0) + 200) as f32;
            goal.worth * it.part / visits.powf(knob!("balance", 0.5)) / s / s / (rank as f32 + 1.0).powf(knob!("rank", 2.0))
        }));
        self.entries().nth(weighted(rng, weights.iter().copied())?).map(|(goal, _, entry, feature)| (entry, feature, is_steady && goal.wins > 1))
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
        for (goal, rank, entry, _) in self.entries() {
            entries.entry(Arc::as_ptr(entry)).or_insert_with(|| (0.0, Arc::clone(entry))).0 +=
                (goal.worth + 10.0 * goal.promise) / (1 + rank * rank) as f32;
        }
        let mut entries = Vec::from_iter(entries.into_values());
        entries.sort_by(|one, other| other.0.total_cmp(&one.0));
        entries
    }

    /// Each entry of each feature, with its rank.
    fn entries(&self) -> impl Iterator<Item = (&Goal, usize, &Arc<Entry>, Feature)> + Clone {
        self.goals.iter().flat_map(|(&feature, goal)| {
            goal.entries.iter().enumerate().map(move |(rank, (_, entry))| (goal, rank, entry, feature))
        })
    }
}

impl Goal {
    fn assess(&mut self, feature: Feature, values: u32, statistics: &Statistics) {
        let sharers = if matches!(feature.aspect, Aspect::Value(_)) { values } else { 1 };
        let counts = statistics.path(feature.path);
        self.worth = statistics.worth(feature.path) / sharers as f32 * (1.0 + self.wins.min(knob!("most_wins", 16.0) as u32) as f32);
        let (on, back) = match feature.aspect {
            Aspect::Highest => (counts.rises, counts.falls),
            Aspect::Lowest => (counts.falls, counts.rises),
            _ => (0, 0),
        };
        let wins = self.wins.min(knob!("promise_wins", 8.0) as u32) as f32;
        let wins = wins + knob!("wins0", 0.5);
        self.promise = wins * wins / (counts.changes as f32 + 20.0).powf(knob!("promise_changes", 1.0)) / if on > 0 { ((back + 1) as f32).powf(knob!("back", 1.0)) } else { knob!("present", 4.0) * (sharers + self.wins * self.wins) as f32 };
        self.promise *= if statistics.worth(feature.path) * ((counts.changes + 1) as f32).sqrt() < 0.5 { 0.05 } else { 1.0 };
    }
}
