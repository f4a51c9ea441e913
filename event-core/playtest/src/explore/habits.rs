//! Learns which inputs the game reacts to, in which situation, and which ones end it.

use std::ops::AddAssign;
use std::sync::OnceLock;

use fastrand::Rng;

use super::donors::Donors;
use super::values::{SOURCES, Source};
use crate::dice::weighted;
use crate::shapes::Shapes;

/// How many tries in one context count as much as all those in the others.
const CONTEXT_PRIOR: f32 = 3.0;

/// What one run learned.
#[derive(Default)]
pub struct Lessons {
    pub tries: Vec<Try>,
    pub traffic: Traffic,
}

/// An input that was drawn, and what came of it.
pub struct Try {
    pub context: usize,
    pub action: usize,
    /// Its place in `SOURCES`.
    pub source: usize,
    pub score: Score,
}

#[derive(Clone, Copy, Default)]
pub struct Score {
    pub tries: f32,
    /// After how many the tick sent something that it does not send by itself.
    pub effects: f32,
    /// The sum of how rare those were.
    pub rarity: f32,
    /// After how many it sent something new.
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
        self.rarity += other.rarity;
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
    sources: Vec<[Score; SOURCES.len()]>,
    contexts: Vec<Context>,
}

#[derive(Clone, Default)]
struct Context {
    /// By action. It is empty until the context is met.
    scores: Vec<Score>,
    /// The running sum of the actions' weights, once a run has asked.
    weights: OnceLock<Vec<f32>>,
}

impl Habits {
    pub fn new(shapes: &Shapes, donors: &Donors) -> Self {
        let (kinds, actions) = (shapes.kinds.len(), donors.actions.len());
        Self {
            traffic: Traffic { ticks: [0; 2], sends: vec![[0; 2]; kinds] },
            all: Score::default(),
            actions: vec![Score::default(); actions],
            sources: vec![Default::default(); actions],
            contexts: vec![Context::default(); kinds + 1],
        }
    }

    pub fn learn(&mut self, Lessons { tries, traffic }: &Lessons) {
        let add = |sum: &mut [u64; 2], more: &[u64; 2]| *sum = [sum[0] + more[0], sum[1] + more[1]];
        add(&mut self.traffic.ticks, &traffic.ticks);
        self.traffic.sends.iter_mut().zip(&traffic.sends).for_each(|(sum, more)| add(sum, more));
        for &Try { context, action, source, score } in tries {
            let scores = &mut self.contexts[context].scores;
            scores.resize(self.actions.len(), Score::default());
            scores[action] += score;
            self.sources[action][source] += score;
            self.actions[action] += score;
            self.all += score;
        }
    }

    /// Has the weights worked out anew, from all that was learned.
    pub fn reconsider(&mut self) {
        self.contexts.iter_mut().for_each(|context| drop(context.weights.take()));
    }

    /// How rare a kind is, from 1 up, or `None` if the game sends it all the time by itself.
    #[inline]
    pub fn rarity(&self, kind: usize) -> Option<u32> {
        let ([idle, busy], [when_idle, when_busy]) = (self.traffic.ticks, self.traffic.sends[kind]);
        let halvings = (idle + busy + 1).ilog2() - (when_idle + when_busy + 1).ilog2();
        (!self.is_background(kind)).then_some(1 + halvings.min(8))
    }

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
                sum +=
                    self.weight(context.scores.get(action).copied().unwrap_or_default(), anywhere);
                sum
            }))
        });
        let drawn = rng.f32() * weights[weights.len() - 1];
        weights.partition_point(|&sum| sum <= drawn).min(weights.len() - 1)
    }

    /// Any action that does not end the game.
    pub fn any_action(&self, rng: &mut Rng) -> usize {
        let weights = (0..self.actions.len()).map(|action| self.safety(action));
        weighted(rng, weights).unwrap_or_default()
    }

    /// From 1 down to nearly 0 for an action that ends the game.
    pub fn safety(&self, action: usize) -> f32 {
        cubed(self.actions[action].survival(1.0))
    }

    pub fn source(&self, action: usize, rng: &mut Rng) -> (usize, Source) {
        let of_source = |(&score, &(_, prior)): (&Score, &(_, f32))| {
            prior * self.weight(score, self.actions[action])
        };
        let place = weighted(rng, self.sources[action].iter().zip(&SOURCES).map(of_source));
        let place = place.unwrap_or_default();
        (place, SOURCES[place].0)
    }

    /// Where `own` has few tries, the `wider` score that it is a part of stands in.
    fn weight(&self, own: Score, wider: Score) -> f32 {
        let rate = |of: fn(Score) -> f32, untried: f32| {
            let wider = (of(wider) + untried) / (wider.tries + 1.0);
            (of(own) + CONTEXT_PRIOR * wider) / (own.tries + CONTEXT_PRIOR)
        };
        let usual = |of: fn(Score) -> f32| (of(self.all) + 1.0) / (self.all.tries + 1.0);
        let (usual_rarity, usual_finds) = (usual(|it| it.rarity), usual(|it| it.finds));
        let interest = rate(|it| it.rarity, 4.0 * usual_rarity) / usual_rarity;
        let promise = rate(|it| it.finds, usual_finds) / usual_finds;
        // What seems to do nothing may change the game in silence, so it keeps a chance.
        (0.05 + interest + promise.min(8.0) / 2.0) * cubed(own.survival(wider.survival(1.0)))
    }
}

impl Score {
    fn survival(self, untried: f32) -> f32 {
        ((self.survived + 2.0 * untried) / (self.survived + self.fatal + 2.0)).max(0.1)
    }
}

/// `powi` may round differently from platform to platform.
fn cubed(number: f32) -> f32 {
    number * number * number
}
