//! Learns which inputs the game reacts to, in which situation, and which ones end it.

use std::ops::AddAssign;
use std::sync::OnceLock;

use fastrand::Rng;
use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::donors::{Donors, is_lent};
use super::sources::{SOURCES, Source};
use crate::dice::{below, weighted};
use crate::play::Input;
use crate::shapes::Shapes;

/// How many tries in one context count as much as all those in the others.
const CONTEXT_PRIOR: f32 = 3.0;
const MAX_PROBED: usize = 1 << 16;

/// What one run learned.
#[derive(Default)]
pub struct Lessons {
    pub tries: Vec<Try>,
    pub traffic: Traffic,
    /// The cues after which it tried all that seldom works.
    pub probed: Vec<u64>,
    /// The try of the last effect, or the one after it.
    unanswered: Option<usize>,
}

impl Lessons {
    /// Notes a frame that had inputs.
    pub fn add(&mut self, drawn: Option<Try>, has_effect: bool, rarity: f32) {
        if has_effect {
            let first = self.unanswered.replace(self.tries.len()).unwrap_or_default();
            for earlier in &mut self.tries[first..] {
                (earlier.score.survived, earlier.score.fatal) = (1.0, 0.0);
            }
        }
        if let Some(mut drawn) = drawn {
            (drawn.score.effects, drawn.score.finds) = (has_effect.into(), rarity);
            self.tries.push(drawn);
        }
    }

    pub fn has_had_an_effect(&self) -> bool {
        self.unanswered.is_some()
    }

    /// Holds the silence against so many tries from the last effect on, until another effect comes.
    pub fn blame(&mut self, count: usize) {
        let suspects = self.tries.iter_mut().skip(self.unanswered.unwrap_or_default()).take(count);
        suspects.for_each(|suspect| suspect.score.fatal = 1.0);
    }
}

/// The first sites of an input, each with where its value came from, and its size if that was drawn.
pub type Sources = SmallVec<[(usize, Source, f64); 4]>;

/// An input that was drawn, and what came of it.
pub struct Try {
    pub context: usize,
    pub action: usize,
    pub sources: Sources,
    pub score: Score,
}

#[derive(Clone, Copy, Default)]
pub struct Score {
    pub tries: f32,
    /// After how many the tick sent something that it does not send by itself.
    pub effects: f32,
    /// The sum of how new that was, each from 0 to 1.
    pub finds: f32,
    /// After how many the game went on reacting.
    pub survived: f32,
    /// After how many it fell silent or crashed.
    pub fatal: f32,
}

impl AddAssign for Score {
    fn add_assign(&mut self, other: Self) {
        self.tries += other.tries;
        self.effects += other.effects;
        self.finds += other.finds;
        self.survived += other.survived;
        self.fatal += other.fatal;
    }
}

/// In how many ticks each kind was sent: in those with no input, and in the others.
#[derive(Clone, Default)]
pub struct Traffic {
    ticks: [u64; 2],
    sends: Vec<[u64; 2]>,
}

impl Traffic {
    pub fn count(&mut self, kinds: &[usize], has_input: bool) {
        self.ticks[usize::from(has_input)] += 1;
        for &kind in kinds {
            if kind >= self.sends.len() {
                self.sends.resize(kind + 1, [0; 2]);
            }
            self.sends[kind][usize::from(has_input)] += 1;
        }
    }
}

#[derive(Clone)]
pub struct Habits {
    traffic: Traffic,
    all: Score,
    actions: Vec<Score>,
    /// For each action, how many tries it deserves before anything is learned.
    priors: Vec<f32>,
    /// By site, for those of inputs.
    sites: Vec<Option<Box<OfSite>>>,
    contexts: Vec<Context>,
    /// The cues after which all that seldom works has been tried.
    probed: HashSet<u64>,
    /// By cue, the inputs that set a record after it. They may do so again, on the next level.
    answers: HashMap<u64, Vec<Input>>,
}

#[derive(Clone, Default)]
struct Context {
    /// By action. It is empty until the context is met.
    scores: Vec<Score>,
    /// The running sum of the actions' weights, once a run has asked.
    weights: OnceLock<Vec<f32>>,
}

#[derive(Clone, Default)]
struct OfSite {
    /// The largest size of a drawn number that had an effect.
    reach: f64,
    scores: [Score; SOURCES.len()],
    weights: OnceLock<[f32; SOURCES.len()]>,
}

impl Habits {
    pub fn new(shapes: &Shapes, donors: &Donors) -> Self {
        let (kinds, actions) = (shapes.kinds.len(), donors.actions.len());
        // An action with values has more to try than one with none.
        let prior = |&kind: &usize| {
            let values =
                shapes.sites_of(&shapes.kinds[kind]).filter(|&site| is_lent(&shapes.sites[site]));
            1.0 + 0.7 * values.take(3).count() as f32
        };
        Self {
            traffic: Traffic { ticks: [0; 2], sends: vec![[0; 2]; kinds] },
            all: Score::default(),
            actions: vec![Score::default(); actions],
            priors: donors.actions.iter().map(prior).collect(),
            sites: vec![None; shapes.sites.len()],
            answers: HashMap::default(),
            probed: HashSet::default(),
            contexts: vec![Context::default(); kinds + 1],
        }
    }

    pub fn learn(&mut self, Lessons { tries, traffic, probed, .. }: &Lessons) {
        self.probed.extend(probed.iter().take(MAX_PROBED.saturating_sub(self.probed.len())));
        let add = |sum: &mut [u64; 2], more: &[u64; 2]| *sum = [sum[0] + more[0], sum[1] + more[1]];
        add(&mut self.traffic.ticks, &traffic.ticks);
        self.traffic.sends.iter_mut().zip(&traffic.sends).for_each(|(sum, more)| add(sum, more));
        for &Try { context, action, ref sources, score } in tries {
            let scores = &mut self.contexts[context].scores;
            scores.resize(self.actions.len(), Score::default());
            scores[action] += score;
            for &(site, source, size) in sources {
                let site = self.sites[site].get_or_insert_default();
                site.scores[source as usize] += score;
                if score.effects > 0.0 {
                    site.reach = site.reach.max(size);
                }
            }
            self.actions[action] += score;
            self.all += score;
        }
    }

    pub fn learn_answer(&mut self, cue: u64, input: Input) {
        let answers = self.answers.entry(cue).or_default();
        if !answers.contains(&input) {
            answers.push(input);
        }
    }

    /// A later one comes more often, since it found what the earlier ones had not.
    pub fn answer(&self, cue: u64, rng: &mut Rng) -> Option<&Input> {
        let answers = self.answers.get(&cue)?;
        answers.get(below(rng, answers.len()).max(below(rng, answers.len())))
    }

    pub fn has_probed(&self, cue: u64) -> bool {
        self.probed.len() >= MAX_PROBED || self.probed.contains(&cue)
    }

    /// Those that seldom have an effect, and do not end the game.
    pub fn dormant_actions(&self) -> impl Iterator<Item = usize> {
        (0..self.actions.len()).filter(|&action| {
            self.actions[action].effects * 8.0 < self.actions[action].tries
                && self.safety(action) > 0.1
        })
    }

    pub fn reach(&self, site: usize) -> f64 {
        self.sites[site].as_ref().map_or(0.0, |site| site.reach)
    }

    /// Has the weights worked out anew, from all that was learned.
    pub fn reconsider(&mut self) {
        self.contexts.iter_mut().for_each(|context| drop(context.weights.take()));
        self.sites.iter_mut().flatten().for_each(|site| _ = site.weights.take());
    }

    /// Whether the game sends a kind all the time by itself.
    #[inline]
    pub fn is_background(&self, kind: usize) -> bool {
        self.traffic.sends[kind][0] * 3 > self.traffic.ticks[0] + 8
    }

    /// After how many inputs an effect is due, unless they are so rare that silence means nothing.
    pub fn usual_gap(&self) -> Option<usize> {
        Some(((self.all.tries + 2.0) / (self.all.effects + 1.0)) as usize).filter(|&gap| gap < 32)
    }

    /// The action that seems best here, by chance.
    pub fn likely_action(&self, context: usize, rng: &mut Rng) -> usize {
        let context = &self.contexts[context];
        let weights = context.weights.get_or_init(|| {
            let mut sum = 0.0;
            Vec::from_iter(self.actions.iter().enumerate().map(|(action, &anywhere)| {
                let here = context.scores.get(action).copied().unwrap_or_default();
                // One that seldom works may need the right moment, so it is held against it only in part.
                let merit = self.merit(here, anywhere) / self.merit(anywhere, anywhere).sqrt();
                sum += self.priors[action] * merit * here.safety(anywhere);
                sum
            }))
        });
        let drawn = rng.f32() * weights[weights.len() - 1];
        weights.partition_point(|&sum| sum <= drawn).min(weights.len() - 1)
    }

    /// Any action that does not end the game.
    pub fn any_action(&self, rng: &mut Rng) -> usize {
        let weights =
            (0..self.actions.len()).map(|action| self.priors[action] * self.safety(action));
        weighted(rng, weights).unwrap_or_default()
    }

    /// From 1 down to nearly 0 for an action that ends the game.
    pub fn safety(&self, action: usize) -> f32 {
        self.actions[action].safety(Score::default())
    }

    /// In the order of `SOURCES`.
    pub fn source_weights(&self, site: usize) -> [f32; SOURCES.len()] {
        let priors = SOURCES.map(|(_, prior)| prior);
        let Some(OfSite { scores, weights, .. }) = self.sites[site].as_deref() else {
            return priors;
        };
        *weights.get_or_init(|| {
            let mut all = Score::default();
            scores.iter().for_each(|&score| all += score);
            let weight =
                |place: usize| self.merit(scores[place], all).sqrt() * scores[place].safety(all);
            std::array::from_fn(|place| priors[place] * weight(place))
        })
    }

    /// Where `own` has few tries, the `wider` score that it is a part of stands in.
    fn merit(&self, own: Score, wider: Score) -> f32 {
        let relative = |of: fn(Score) -> f32, hope: f32| {
            let usual = (of(self.all) + 1.0) / (self.all.tries + 1.0);
            let wider = (of(wider) + hope * usual) / (wider.tries + 1.0);
            (of(own) + CONTEXT_PRIOR * wider) / (own.tries + CONTEXT_PRIOR) / usual
        };
        // What seems to do nothing may change the game in silence, so it keeps a chance.
        0.02 + relative(|it| it.effects, 4.0) + 2.0 * relative(|it| it.finds, 1.0).min(8.0)
    }
}

impl Score {
    /// From 1 down to nearly 0, if the game always ends after it.
    fn safety(self, wider: Self) -> f32 {
        let survival =
            |it: Self, untried: f32| (it.survived + 2.0 * untried) / (it.survived + it.fatal + 2.0);
        let survival = survival(self, survival(wider, 1.0)).max(0.1);
        // `powi` may round differently from platform to platform.
        survival * survival * survival
    }
}
