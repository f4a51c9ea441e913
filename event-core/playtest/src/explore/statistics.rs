//! Counts what play has shown: how often each path changes, and what came of each choice of the player.
//!
//! Each job counts for itself, and goes by the sum of the rounds before its own.

use foldhash::{HashMap, HashSet};

use crate::play::Input;
use crate::report::InputCounts;

/// What is known of a choice in general counts like so many tries of it in one situation.
const PRIOR_TRIES: f32 = 3.0;

#[derive(Clone, Default)]
pub struct Statistics {
    pub paths: HashMap<u64, PathCounts>,
    /// The *watched* ticks, in which the state was read before and after: those with no input, and the others.
    pub idle: u64,
    pub busy: u64,
    /// How many of the busy ones changed the state.
    pub moving: u64,
    /// How many ticks ended in each situation.
    pub visits: HashMap<u64, u64>,
    /// For a change of the state, the inputs that have set a record right after it.
    pub dictionary: HashMap<u64, Vec<Input>>,
    pub scores: HashMap<Choice, Score>,
    /// By kind of input. `None` stands for frames that had none.
    pub counts: HashMap<Option<usize>, InputCounts>,
    /// The sites of the types and the variants that an event or an input had.
    pub seen: HashSet<usize>,
}

#[derive(Clone, Copy, Default)]
pub struct PathCounts {
    pub changes: u64,
    /// The changes in watched ticks: in those with no input, and in the others.
    pub idle: u64,
    pub busy: u64,
    /// How often the game was found to be over while the state had this path, and how often it went on.
    pub endings: u64,
    pub survivals: u64,
    /// Its total at the start of the first game.
    pub first_total: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Choice {
    /// An input of any kind, of one kind, and of one kind in one situation.
    AnyKind,
    Kind(usize),
    KindIn(usize, u64),
    /// To look for a legal value of a kind in a situation. Its effect is to find one.
    Search(usize, u64),
    /// A value for a site from any source, and from one source.
    Site(usize),
    Source(usize, u64),
}

#[derive(Clone, Copy, Default)]
pub struct Score {
    pub tries: f32,
    pub effects: f32,
    /// How many of them ended the game, crashed it, or undid its progress.
    pub harms: f32,
}

macro_rules! add_fields {
    ($sum:expr, $more:expr, $($field:ident)*) => {{
        let sum = $sum;
        $(sum.$field += $more.$field;)*
    }};
}

impl Statistics {
    pub fn add(&mut self, other: &Self) {
        add_fields!(&mut *self, other, idle busy moving);
        for (&path, more) in &other.paths {
            let sum = self.paths.entry(path).or_default();
            add_fields!(sum, more, changes idle busy endings survivals first_total);
        }
        for (&kind, more) in &other.counts {
            add_fields!(self.counts.entry(kind).or_default(), more, sent refused watched had_an_effect);
        }
        for (&change, more) in &other.dictionary {
            self.dictionary.entry(change).or_default().extend_from_slice(more);
        }
        other.scores.iter().for_each(|(choice, &score)| self.add_score(&[*choice], score));
        other.visits.iter().for_each(|(&it, more)| *self.visits.entry(it).or_default() += more);
        self.seen.extend(&other.seen);
    }

    pub fn add_score(&mut self, choices: &[Choice], more: Score) {
        for &choice in choices {
            add_fields!(self.scores.entry(choice).or_default(), more, tries effects harms);
        }
    }

    pub fn score(&self, choice: Choice) -> Score {
        self.scores.get(&choice).copied().unwrap_or_default()
    }

    pub fn path(&self, path: u64) -> PathCounts {
        self.paths.get(&path).copied().unwrap_or_default()
    }

    pub fn weight_of_source(&self, site: usize, source: Choice) -> f32 {
        let [all, own] = [Choice::Site(site), source].map(|choice| self.score(choice));
        own.merit(own, all) * own.safety(all)
    }

    /// Until a few ticks with no input were watched, a clock would pass for an effect, and for progress.
    pub fn tells_clocks(&self) -> bool {
        self.idle >= 4
    }
}

impl Choice {
    pub fn of_kind(kind: usize, situation: u64) -> [Self; 3] {
        [Self::AnyKind, Self::Kind(kind), Self::KindIn(kind, situation)]
    }
}

impl Score {
    pub const TRY: Self = Self { tries: 1.0, effects: 0.0, harms: 0.0 };

    /// How often a try has had an effect. With no tries, it is 1.
    pub fn rate(self) -> f32 {
        (self.effects + 1.0) / (self.tries + 1.0)
    }

    /// How often a choice has had an effect, as a multiple of how often `all` have. While it has few tries,
    /// `wider` stands in for it. What seems to do nothing may need the right moment, so it keeps a chance.
    pub fn merit(self, wider: Self, all: Self) -> f32 {
        let wider = (wider.effects + 4.0 * all.rate()) / (wider.tries + 1.0);
        0.02 + (self.effects + PRIOR_TRIES * wider) / (self.tries + PRIOR_TRIES) / all.rate()
    }

    /// From 1 down to nearly 0, for a choice whose effect is always harm.
    pub fn safety(self, wider: Self) -> f32 {
        let harmless = |it: Self, untried: f32| {
            ((it.effects - it.harms).max(0.0) + 2.0 * untried) / (it.effects.max(it.harms) + 2.0)
        };
        let harmless = harmless(self, harmless(wider, 1.0)).max(0.15);
        // `powi` may round differently from platform to platform.
        harmless * harmless * harmless
    }
}
