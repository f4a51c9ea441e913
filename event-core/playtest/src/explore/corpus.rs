//! The corpus: the features that the search has reached, each with a few game states to continue from.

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
use crate::play::{Play, PlayOrigin, Script, StartState};

/// The most bytes of restore points that the corpus keeps. The jobs of one round may together take the same
/// amount again.
pub const MAX_BYTES: usize = 256 << 20;
/// A count of spent ticks that marks a corpus entry as useless, because its game is over or there is no
/// room for it. An entry whose `spent` reaches this is never chosen, and is dropped.
pub const HOPELESS: u64 = 1 << 30;
/// The most distinct positions in one field that count as features, that is, as progress worth saving a
/// state for. Without a limit, a position that keeps changing would look like progress for ever.
const VALUES_OF_A_PATH: u32 = 256;
/// How many saved states are kept for each feature, such as the most gold: one for each of the best few
/// results. One is not enough, because the game with the best result may already be lost.
const LEVELS_OF_A_FEATURE: usize = 3;
/// Once this many ticks have been spent on playing from a corpus entry, a new state that got equally far
/// may replace it, even without having less `GameReading::clutter` (how full its nested lists are).
const TICKS_BEFORE_REPLACING: u64 = 64;
/// A corpus entry may be replaced by an equally good state, even one with more clutter (fuller nested
/// lists; see `GameReading::clutter`). The allowance grows with the ticks spent on playing from the entry.
/// After this many ticks, the replacement may have twice the entry's clutter.
const TICKS_TO_DOUBLE_CLUTTER: u64 = 4096;

/// A game state that the search can continue from, with what the search's player knew at that point.
pub struct CorpusEntry {
    pub origin: PlayOrigin,
    pub context: Context,
    /// How many ticks have been spent on playing from this entry. The more there are, the less often it is
    /// chosen. Ticks that led to the end of the game count several times.
    pub spent: AtomicU64,
}

/// The search's collection of promising game states. It has each feature (a goal such as the highest total
/// of `player.gold`) that has been reached, with the states that got furthest toward it.
#[derive(Clone, Default)]
pub struct Corpus {
    features: IndexMap<Feature, FeatureStanding, FixedState>,
    /// For each path (a field of the state or of an event), how many distinct positions found there have
    /// become features to continue from.
    values: HashMap<u64, u32>,
}

/// The best results so far for one feature, and the corpus entries that achieved them.
#[derive(Clone, Default)]
struct FeatureStanding {
    /// The best level that any state has reached for this feature. A level is a rounded measure of how high
    /// or low a sum got.
    record: i32,
    /// How many times `record` has been beaten.
    wins: u32,
    /// How many ticks have been spent on this feature since `record` was last beaten.
    spent: u64,
    /// The best few levels (how far a state got toward this feature), each with a saved state that reached
    /// it. The best level comes first.
    entries: Vec<(i32, Arc<CorpusEntry>)>,
    /// How much of the search's time this feature deserves, relative to the others.
    worth: f32,
}

impl CorpusEntry {
    pub fn new(origin: PlayOrigin, context: Context) -> Arc<Self> {
        Arc::new(Self { origin, context, spent: AtomicU64::new(0) })
    }

    pub fn bytes(&self) -> usize {
        if let StartState::Taken(restore_point) = &self.origin.state {
            restore_point.bytes()
        } else {
            0
        }
    }

    pub fn spent(&self) -> u64 {
        self.spent.load(Relaxed)
    }
}

impl Corpus {
    /// Returns whether the feature has never been reached, or `level` (how far a state got) beats the best
    /// so far. A new position does not count if its field already has `VALUES_OF_A_PATH` known positions.
    pub fn is_new(&self, feature: Feature, level: i32) -> bool {
        match (self.features.get(&feature), feature.aspect) {
            (Some(standing), _) => level > standing.record,
            (None, Aspect::Value(_)) => self.values.get(&feature.path) < Some(&VALUES_OF_A_PATH),
            (None, _) => true,
        }
    }

    /// Returns whether the corpus would keep a state that reaches `feature` at `level`, which is a rounded
    /// measure of how far the state got, such as how much gold it has.
    ///
    /// If an entry already has that level, the state with less clutter (see `GameReading::clutter`) wins.
    /// But an entry on which many ticks have been spent is replaced more easily, so that the search does
    /// not get stuck on it.
    pub fn wants(&self, feature: Feature, level: i32, clutter: u64) -> bool {
        let Some(standing) = self.features.get(&feature) else {
            return self.is_new(feature, level);
        };
        match standing.entries.binary_search_by(|(other, _)| level.cmp(other)) {
            Ok(place) => {
                let rival = &standing.entries[place].1;
                let other = rival.context.clutter;
                let spent = rival.spent();
                clutter < other
                    || spent >= TICKS_BEFORE_REPLACING
                        && clutter <= other + other * spent / TICKS_TO_DOUBLE_CLUTTER
            }
            Err(place) => place < LEVELS_OF_A_FEATURE,
        }
    }

    /// Records that the state `entry` has reached `feature` at `level` (how far it got), without checking
    /// whether the corpus [`wants`](Self::wants) it. If `entry` is `None`, the feature stops counting as
    /// new, but gets no state to continue from.
    pub fn add(
        &mut self,
        feature: Feature,
        level: i32,
        entry: Option<&Arc<CorpusEntry>>,
        known: &Statistics,
    ) {
        let values = self.values.entry(feature.path).or_default();
        let standing = self.features.entry(feature).or_insert_with(|| {
            *values += u32::from(matches!(feature.aspect, Aspect::Value(_)));
            FeatureStanding { record: level, ..FeatureStanding::default() }
        });
        if level > standing.record {
            standing.record = level;
            standing.wins += 1;
            standing.spent = 0;
        }
        if let Some(entry) = entry.filter(|entry| entry.spent() < HOPELESS) {
            standing.entries.retain(|(other, entry)| *other != level && entry.spent() < HOPELESS);
            let place = standing.entries.partition_point(|&(other, _)| other > level);
            standing.entries.insert(place, (level, Arc::clone(entry)));
            standing.entries.truncate(LEVELS_OF_A_FEATURE);
        }
        standing.assess(feature, *values, known);
    }

    /// Adds `ticks` to the ticks spent on an entry, and on the feature that the entry was chosen for. Both
    /// then become less likely to be chosen.
    pub fn charge(&mut self, entry: &CorpusEntry, feature: Option<Feature>, ticks: u64) {
        entry.spent.fetch_add(ticks, Relaxed);
        if let Some(standing) = feature.and_then(|feature| self.features.get_mut(&feature)) {
            // `ticks` may include `HOPELESS`, a huge number that only marks the entry as useless. That part
            // must not count against the feature.
            standing.spent += ticks % HOPELESS;
        }
    }

    /// Merges a job's corpus into this one. Returns how many of the job's entries reached a feature or a
    /// level that was new to this corpus.
    pub fn merge_from(&mut self, other: &Self, known: &Statistics) -> usize {
        let mut new = HashSet::default();
        for (&feature, standing) in &other.features {
            for (level, entry) in standing.entries.iter().rev() {
                new.extend(self.is_new(feature, *level).then_some(Arc::as_ptr(entry)));
                if self.wants(feature, *level, entry.context.clutter) {
                    self.add(feature, *level, Some(entry), known);
                }
            }
        }
        new.len()
    }

    /// Recomputes the worth of each feature, and drops the entries that are marked `HOPELESS`. If the
    /// entries take more than `MAX_BYTES`, the least valuable ones are dropped too.
    pub fn reassess(&mut self, known: &Statistics) {
        let mut bytes = 0;
        for entry in self.best_first() {
            bytes += entry.bytes();
            entry.spent.fetch_max(if bytes > MAX_BYTES { HOPELESS } else { 0 }, Relaxed);
        }
        for (&feature, standing) in &mut self.features {
            standing.assess(feature, self.values[&feature.path], known);
            standing.entries.retain(|(_, entry)| entry.spent() < HOPELESS);
        }
    }

    /// Picks a feature (a goal of the search, such as the most gold) and one of the saved states that
    /// reached it, to continue playing from. The choice is random, so that a new entry soon gets a turn.
    ///
    /// An entry's weight is worth³ / spent². Over time, this gives each feature a share of the ticks in
    /// proportion to its worth.
    pub fn choose(&self, rng: &mut Rng) -> Option<(Feature, &Arc<CorpusEntry>)> {
        let weights = Vec::from_iter(self.entries().map(|(_, standing, rank, entry)| {
            let spent = rank * (entry.spent() + standing.spent + 8) as f32;
            standing.worth * standing.worth * standing.worth / (spent * spent)
        }));
        let (feature, _, _, entry) = self.entries().nth(weighted(rng, weights.iter().copied())?)?;
        Some((feature, entry))
    }

    /// Returns up to `count` of the most valuable entries, as scripts with no inputs of their own. An entry
    /// is skipped if the play to a more valuable entry already passes through it.
    pub fn furthest(&self, count: usize) -> Vec<Script> {
        let mut passed = HashSet::default();
        let is_further = |entry: &Arc<CorpusEntry>| {
            let way =
                std::iter::successors(entry.origin.history.as_ref(), |it| it.earlier.as_ref());
            way.take_while(|history| passed.insert(Arc::as_ptr(history))).count() > 0
        };
        let entries = self.best_first().into_iter().filter(is_further).take(count);
        entries.map(|it| Script { origin: it.origin.clone(), play: Play::default() }).collect()
    }

    /// Returns each saved state once, the most valuable first. A state's value is the sum of the `worth` of
    /// the features that it is kept for. A feature counts for less if another state got further toward it.
    fn best_first(&self) -> Vec<Arc<CorpusEntry>> {
        let mut entries = IndexMap::<_, _, FixedState>::default();
        for (_, standing, rank, entry) in self.entries() {
            entries.entry(Arc::as_ptr(entry)).or_insert((entry, 0.0)).1 +=
                standing.worth / (rank * rank);
        }
        entries.sort_by(|_, (_, one), _, (_, other)| other.total_cmp(one));
        entries.values().map(|(entry, _)| Arc::clone(entry)).collect()
    }

    /// Returns each usable entry of each feature, with its rank in that feature. The best entry has rank 1.
    fn entries(&self) -> impl Iterator<Item = (Feature, &FeatureStanding, f32, &Arc<CorpusEntry>)> {
        self.features.iter().flat_map(|(&feature, standing)| {
            let entries = standing.entries.iter().filter(|(_, entry)| entry.spent() < HOPELESS);
            (1_u8..)
                .zip(entries)
                .map(move |(rank, (_, entry))| (feature, standing, rank.into(), entry))
        })
    }
}

impl FeatureStanding {
    /// Recomputes how much of the search's time this feature deserves. That is more if the field that it
    /// measures seldom changes, since such a field says more about progress. It is also more if the
    /// feature's record has often been beaten, since it is then likely to be beaten again.
    ///
    /// If the feature is one of the distinct values of a path, the worth is divided by `values`, the number
    /// of those values.
    fn assess(&mut self, feature: Feature, values: u32, known: &Statistics) {
        let sharers = if matches!(feature.aspect, Aspect::Value(_)) { values } else { 1 };
        let changes = (known.path(feature.path).changes + 1) as f32;
        self.worth = (1 + self.wins.min(16)) as f32 / changes.sqrt() / sharers as f32;
    }
}
