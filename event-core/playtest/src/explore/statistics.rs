//! Statistics that guide the search: how often each path changes, and how well each of the player's choices
//! has worked.
//!
//! Each job collects statistics of its own, and bases its choices on the sum of those from earlier rounds.

use foldhash::{HashMap, HashSet};

use crate::play::EncodedInput;
use crate::report::InputCounts;

/// How strongly `Score::merit` relies on a general success rate while a choice has few tries of its own.
/// The general rate, such as that of a kind of input anywhere in the game, counts as much as this many
/// tries on one particular screen.
const PRIOR_TRIES: f32 = 3.0;

#[derive(Clone, Default)]
pub struct Statistics {
    pub paths: HashMap<u64, PathCounts>,
    /// How many ticks without input were *watched*, which means that the state was read both before and
    /// after them.
    pub idle: u64,
    /// How many ticks with input were watched, which means that the state was read both before and after
    /// them.
    pub busy: u64,
    /// How many of the `busy` ticks (those with input) changed the state, apart from fields that change in
    /// most ticks, such as clocks.
    pub moving: u64,
    /// How many ticks ended in each situation, which is a hash of the game's current screen or phase.
    pub visits: HashMap<u64, u64>,
    /// Inputs that worked well after a particular change to the state, by the hash of that change. Each of
    /// them took a value of the game to a new high or low for the search. When the same change happens
    /// again, the player often retries one of them.
    pub dictionary: HashMap<u64, Vec<EncodedInput>>,
    pub scores: HashMap<Choice, Score>,
    /// The rows of the report's table, by kind of input. The key `None` is for frames without input.
    pub counts: HashMap<Option<usize>, InputCounts>,
    /// The event types and enum variants that have been sent, as inputs or by the game, by their indices in
    /// `Shapes::sites`. The report lists all others as never seen.
    pub seen: HashSet<usize>,
    /// Whether the default limit on a frame's inputs kept an input of a bot from being sent. The user did
    /// not choose that limit, so the report warns of it.
    pub has_held_back_a_bot: bool,
}

/// Statistics about one path of the state or of an event.
#[derive(Clone, Copy, Default)]
pub struct PathCounts {
    /// How many times this path (a field of the state or of an event) was seen to change.
    pub changes: u64,
    /// How many of the `changes` were in watched ticks without input. A tick is watched if the state was
    /// read before and after it.
    pub idle: u64,
    /// How many of the `changes` were in ticks with input. Only ticks with the state read both before and
    /// after them count.
    pub busy: u64,
    /// How often the game seemed to be over while this path, such as a `GameOver` variant, was present in
    /// the state.
    pub endings: u64,
    /// How often the game made progress while this path, such as a `Playing` variant, was present in the
    /// state.
    pub survivals: u64,
    /// The sum of the values at this path at the start of the first game. It is used to notice when a game
    /// resets.
    pub first_total: i64,
}

/// A decision of the player, for which the statistics keep a `Score`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Choice {
    /// Sending an input of any kind. Its score is the baseline for the scores of single kinds.
    AnyKind,
    /// Sending an input of this kind.
    Kind(usize),
    /// Sending an input of this kind in this situation, which is a hash of the game's current screen or
    /// phase.
    KindIn(usize, u64),
    /// Looking for a legal value of this kind of input in this situation (a hash of the game's current
    /// screen or phase). It counts as having an effect if a value is found.
    Search(usize, u64),
    /// Generating a value for this site (a field of an input) in any way. Its score is the baseline for the
    /// scores of single sources.
    Site(usize),
    /// Generating a value for this site (a field of an input) from one `ValueSource`, which the number
    /// identifies.
    Source(usize, u64),
}

/// How well one of the player's choices has worked.
#[derive(Clone, Copy, Default)]
pub struct Score {
    pub tries: f32,
    /// How many of the tries had an effect. A weak or uncertain effect counts as a fraction.
    pub effects: f32,
    /// How many of the tries ended the game, crashed it, or undid its progress.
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
        self.has_held_back_a_bot |= other.has_held_back_a_bot;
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

    /// Returns the factor by which to scale the weight of one source of values, such as small random
    /// numbers, for a site (a field of an input). It is higher if values from that source have often had an
    /// effect, and lower if they have ended the game, crashed it or undone its progress.
    pub fn weight_of_source(&self, site: usize, source: Choice) -> f32 {
        let [all, own] = [Choice::Site(site), source].map(|choice| self.score(choice));
        own.merit(own, all) * own.safety(all)
    }

    /// Returns whether the state has been compared across enough ticks without input to know which of its
    /// fields change by themselves. Until then, a clock in the state would be mistaken for the effect of an
    /// input, and for progress.
    pub fn can_detect_clocks(&self) -> bool {
        self.idle >= 4
    }
}

impl Choice {
    /// Returns the three choices that are scored when an input of `kind` is sent, from the most general to
    /// the most specific.
    pub fn of_kind(kind: usize, situation: u64) -> [Self; 3] {
        [Self::AnyKind, Self::Kind(kind), Self::KindIn(kind, situation)]
    }
}

impl Score {
    pub const TRY: Self = Self { tries: 1.0, effects: 0.0, harms: 0.0 };

    /// Returns the fraction of tries that had an effect, smoothed so that it is 1 when there are no tries.
    pub fn rate(self) -> f32 {
        (self.effects + 1.0) / (self.tries + 1.0)
    }

    /// Returns this choice's success rate, as a multiple of the rate of the baseline `all`.
    ///
    /// While this choice has few tries, the estimate leans on `wider`, the score of a more general choice.
    /// The result is never 0, because a choice that seems to do nothing may only need the right moment.
    pub fn merit(self, wider: Self, all: Self) -> f32 {
        let wider = (wider.effects + 4.0 * all.rate()) / (wider.tries + 1.0);
        0.02 + (self.effects + PRIOR_TRIES * wider) / (self.tries + PRIOR_TRIES) / all.rate()
    }

    /// Returns a factor for this choice's weight: 1 if it has never done harm (ended the game, crashed it
    /// or undone its progress), and nearly 0 if all its effects were harmful. While there is little data,
    /// the estimate leans on `wider`, the score of a more general choice.
    pub fn safety(self, wider: Self) -> f32 {
        let harmless = |it: Self, untried: f32| {
            ((it.effects - it.harms).max(0.0) + 2.0 * untried) / (it.effects.max(it.harms) + 2.0)
        };
        let harmless = harmless(self, harmless(wider, 1.0)).max(0.15);
        // Multiply by hand, because `powi` may round differently on different platforms.
        harmless * harmless * harmless
    }
}
