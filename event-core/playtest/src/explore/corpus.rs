//! The features that play has shown, each with saved games to go on from.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fastrand::Rng;
use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::observer::{Aspect, Feature};
use super::player::Context;
use super::statistics::Statistics;
use crate::dice::weighted;
use crate::play::{Origin, Play, Script, State};

/// The corpus keeps this many bytes of saved games, and the jobs of a round may save as many again.
pub const MAX_BYTES: usize = 256 << 20;
/// An entry in which the game is over counts as if it had had this many ticks, and is dropped.
pub const HOPELESS: u64 = 1 << 30;
/// A path that takes ever new values stops being news after this many.
const VALUES_OF_A_PATH: u32 = 256;
/// The best entry may be a lost game, so those of the next best levels are kept too.
const LEVELS_OF_A_FEATURE: usize = 3;
/// After this many ticks an entry gives way to its equal, and after that many to one with twice its clutter.
const FAIR_TRIAL: u64 = 64;
const PATIENCE: u64 = 4096;

/// A saved game, with what the player knew there.
pub struct Entry {
    pub origin: Origin,
    pub context: Context,
    /// The ticks that were played from here. Those that led to the end of the game count several times.
    pub spent: AtomicU64,
}

#[derive(Clone, Default)]
pub struct Corpus {
    goals: IndexMap<Feature, Goal, FixedState>,
    /// For each path, how many of its values are features.
    values: HashMap<u64, u32>,
}

/// What the corpus has of one feature.
#[derive(Clone, Default)]
struct Goal {
    record: i32,
    /// How often the record was beaten, and the ticks that were spent on this feature since.
    wins: u32,
    spent: u64,
    /// One entry for each of the best levels, the best first.
    entries: Vec<(i32, Arc<Entry>)>,
    worth: f32,
}

impl Entry {
    pub fn new(origin: Origin, context: Context) -> Arc<Self> {
        Arc::new(Self { origin, context, spent: AtomicU64::new(0) })
    }

    pub fn bytes(&self) -> usize {
        if let State::Taken(snapshot) = &self.origin.state { snapshot.bytes() } else { 0 }
    }

    pub fn spent(&self) -> u64 {
        self.spent.load(Relaxed)
    }
}

impl Corpus {
    pub fn is_new(&self, feature: Feature, level: i32) -> bool {
        match (self.goals.get(&feature), feature.aspect) {
            (Some(goal), _) => level > goal.record,
            (None, Aspect::Value(_)) => self.values.get(&feature.path) < Some(&VALUES_OF_A_PATH),
            (None, _) => true,
        }
    }

    /// Whether a game that shows this would become an entry. Of two that have come equally far, the one with
    /// less clutter is kept. But an entry that has had many ticks gives way, so that play does not stall.
    pub fn wants(&self, feature: Feature, level: i32, clutter: u64) -> bool {
        let Some(goal) = self.goals.get(&feature) else { return self.is_new(feature, level) };
        match goal.entries.binary_search_by(|(other, _)| level.cmp(other)) {
            Ok(place) => {
                let rival = &goal.entries[place].1;
                let (other, spent) = (rival.context.clutter, rival.spent());
                clutter < other
                    || spent >= FAIR_TRIAL && clutter <= other + other * spent / PATIENCE
            }
            Err(place) => place < LEVELS_OF_A_FEATURE,
        }
    }

    /// Adds a feature that it [wants](Self::wants). With no entry, the feature only stops being news.
    pub fn add(
        &mut self,
        feature: Feature,
        level: i32,
        entry: Option<&Arc<Entry>>,
        known: &Statistics,
    ) {
        let values = self.values.entry(feature.path).or_default();
        let goal = self.goals.entry(feature).or_insert_with(|| {
            *values += u32::from(matches!(feature.aspect, Aspect::Value(_)));
            Goal { record: level, ..Goal::default() }
        });
        if level > goal.record {
            (goal.record, goal.wins, goal.spent) = (level, goal.wins + 1, 0);
        }
        if let Some(entry) = entry.filter(|entry| entry.spent() < HOPELESS) {
            goal.entries.retain(|(other, entry)| *other != level && entry.spent() < HOPELESS);
            let place = goal.entries.partition_point(|&(other, _)| other > level);
            goal.entries.insert(place, (level, Arc::clone(entry)));
            goal.entries.truncate(LEVELS_OF_A_FEATURE);
        }
        goal.assess(feature, *values, known);
    }

    /// Counts ticks against an entry, and against the feature that it was chosen for.
    pub fn charge(&mut self, entry: &Entry, feature: Option<Feature>, ticks: u64) {
        entry.spent.fetch_add(ticks, Relaxed);
        if let Some(goal) = feature.and_then(|feature| self.goals.get_mut(&feature)) {
            goal.spent += ticks % HOPELESS;
        }
    }

    /// Takes what it wants from the corpus of a job, and returns how many of the entries were new.
    pub fn take_in(&mut self, other: &Self, known: &Statistics) -> usize {
        let mut new = HashSet::default();
        for (&feature, goal) in &other.goals {
            for (level, entry) in goal.entries.iter().rev() {
                new.extend(self.is_new(feature, *level).then_some(Arc::as_ptr(entry)));
                if self.wants(feature, *level, entry.context.clutter) {
                    self.add(feature, *level, Some(entry), known);
                }
            }
        }
        new.len()
    }

    /// Brings each feature's worth up to date, and drops the worst entries if they take too much room.
    pub fn reassess(&mut self, known: &Statistics) {
        let mut bytes = 0;
        for entry in self.best_first() {
            bytes += entry.bytes();
            entry.spent.fetch_max(if bytes > MAX_BYTES { HOPELESS } else { 0 }, Relaxed);
        }
        for (&feature, goal) in &mut self.goals {
            goal.assess(feature, self.values[&feature.path], known);
            goal.entries.retain(|(_, entry)| entry.spent() < HOPELESS);
        }
    }

    /// Chooses by chance, so that a new entry soon gets a turn. With these powers, the ticks of each feature
    /// come to be in proportion to its worth.
    pub fn choose(&self, rng: &mut Rng) -> Option<(Feature, &Arc<Entry>)> {
        let weights = Vec::from_iter(self.entries().map(|(_, goal, rank, entry)| {
            let spent = rank * (entry.spent() + goal.spent + 8) as f32;
            goal.worth * goal.worth * goal.worth / (spent * spent)
        }));
        let (feature, _, _, entry) = self.entries().nth(weighted(rng, weights.iter().copied())?)?;
        Some((feature, entry))
    }

    /// The plays to the entries that are worth most, less those that lie on the way to another.
    pub fn furthest(&self, count: usize) -> Vec<Script> {
        let mut passed = HashSet::default();
        let is_further = |entry: &Arc<Entry>| {
            let way =
                std::iter::successors(entry.origin.history.as_ref(), |it| it.earlier.as_ref());
            way.take_while(|history| passed.insert(Arc::as_ptr(history))).count() > 0
        };
        let entries = self.best_first().into_iter().filter(is_further).take(count);
        entries.map(|it| Script { origin: it.origin.clone(), play: Play::default() }).collect()
    }

    /// Each entry once, in the order of what all its features are worth.
    fn best_first(&self) -> Vec<Arc<Entry>> {
        let mut entries = IndexMap::<_, _, FixedState>::default();
        for (_, goal, rank, entry) in self.entries() {
            entries.entry(Arc::as_ptr(entry)).or_insert((entry, 0.0)).1 +=
                goal.worth / (rank * rank);
        }
        entries.sort_by(|_, (_, one), _, (_, other)| other.total_cmp(one));
        entries.values().map(|(entry, _)| Arc::clone(entry)).collect()
    }

    /// Each entry of each feature, with its rank from 1.
    fn entries(&self) -> impl Iterator<Item = (Feature, &Goal, f32, &Arc<Entry>)> {
        self.goals.iter().flat_map(|(&feature, goal)| {
            let entries = goal.entries.iter().filter(|(_, entry)| entry.spent() < HOPELESS);
            (1_u8..).zip(entries).map(move |(rank, (_, entry))| (feature, goal, rank.into(), entry))
        })
    }
}

impl Goal {
    /// A path that seldom changes says more about progress, and a record that was beaten often is likely to be
    /// beaten again. The `values` of a path share its worth.
    fn assess(&mut self, feature: Feature, values: u32, known: &Statistics) {
        let sharers = if matches!(feature.aspect, Aspect::Value(_)) { values } else { 1 };
        let changes = (known.path(feature.path).changes + 1) as f32;
        self.worth = (1 + self.wins.min(16)) as f32 / changes.sqrt() / sharers as f32;
    }
}
