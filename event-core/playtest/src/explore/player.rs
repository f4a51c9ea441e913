//! Chooses the inputs of a run. It keeps to one manner for a while, since a fault that needs one input a
//! hundred times, or none for ten seconds, is not met by drawing each frame anew.

use fastrand::Rng;
use foldhash::{HashMap, HashSet};

use super::job::Knowledge;
use super::observer::Observation;
use super::statistics::{Choice, Score, Statistics};
use super::values::{self, SourceCache};
use crate::dice::{below, pick, weighted};
use crate::fault::{Sighting, Stop};
use crate::play::Input;
use crate::reading::{Reading, STEPS};
use crate::seat::Seat;
use crate::shapes::Token;
use crate::sync::lock;
use crate::{knob, on};

/// A kind gets up to so many values before another is tried. If the kind were drawn anew with each value,
/// the player would nearly always end its turn, or do whatever else is always legal.
const MOST_VALUES: u32 = 150;
/// A kind has run out of values once so many in a row were refused before.
const MOST_REPEATS: u32 = 6;
/// After so many refusals, a frame goes without an input.
const MOST_REFUSALS: usize = 600;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Manner {
    /// The kinds that have done well in this situation.
    #[default]
    Learned,
    Even,
    /// What the last frame had, again and again, or else another input of its kind.
    Repeat,
    Wait,
    Bot(usize),
}

/// What the player knows of the game at one moment.
#[derive(Clone, Default)]
pub struct Context {
    /// A hash of the state's outermost flags. They tell a menu from the map, or one phase from the next.
    pub situation: u64,
    pub clutter: u64,
    last_input: Option<Input>,
    last_change: u64,
}

#[derive(Default)]
pub struct Player {
    pub rng: Rng,
    /// What this job has counted.
    pub own: Statistics,
    pub sightings: Vec<Sighting>,
    pub context: Context,
    pub manner: Manner,
    /// The inputs of this frame, their numbers as totals, and the inputs that were refused.
    pub sent: Vec<Input>,
    pub numbers: Vec<i64>,
    pub refused: HashSet<Input>,
    /// The chances that a frame has an input, and that it has another.
    pace: (f32, f32),
    /// By situation, and by whether the manner is even, the weight of each kind of input.
    weights: HashMap<(u64, bool), Vec<f32>>,
    sources: SourceCache,
    is_aside: bool,
    /// The choices that made this frame's last input, and those behind the last change of the state.
    choices: Vec<Choice>,
    suspects: Vec<Choice>,
}

impl Player {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), ..Self::default() }
    }

    pub fn begin(&mut self, context: &Context) {
        (self.context, self.sent, self.suspects) = (context.clone(), Vec::new(), Vec::new());
        self.refused.clear();
    }

    /// Returns for how many frames it holds, in a run of `frames`.
    pub fn choose_manner(&mut self, frames: u64, bot: Option<usize>, known: &Knowledge) -> u64 {
        use Manner::{Even, Learned, Repeat, Wait};
        // Until a few ticks with and without inputs were watched, a clock would pass for progress.
        if !known.statistics.tells_clocks() {
            (self.manner, self.pace) =
                (if self.own.idle < self.own.busy { Wait } else { Even }, (1.0, 0.0));
            return 4;
        }
        let own = pick(
            &mut self.rng,
            &[
                (12.0, Learned),
                (knob!("even", 3.0), Even),
                (knob!("repeat", 2.0), Repeat),
                (knob!("wait", 1.5), Wait),
            ],
        );
        self.manner = bot.map_or(own, Manner::Bot);
        let slow = 1.0 / (1_u64 << self.rng.u32(1..frames.ilog2().clamp(2, 6))) as f32;
        self.pace = pick(
            &mut self.rng,
            &[(6.0, (1.0, 0.0)), (1.0, (1.0, 0.6)), (knob!("slow", 1.0), (slow, 0.0))],
        );
        if self.rng.f32() < knob!("keeps", 0.4) { frames } else { self.rng.u64(1..=frames) }
    }

    pub fn send_frame(
        &mut self,
        seat: &mut Seat,
        known: &Knowledge,
        reading: &Reading<'_>,
    ) -> Result<(), Stop> {
        let (kinds, key) = (known.inputs.kinds.len() as u64, self.context.last_change % 65536);
        *self.own.visits.entry(key).or_default() += 1;
        let visits = known.statistics.visits_to(key) + self.own.visits_to(key);
        match (self.manner, known.statistics.dictionary.get(&self.context.last_change)) {
            (Manner::Wait, _) => return Ok(()),
            (Manner::Bot(bot), _) if self.rng.u8(..16) > 0 => return self.send_for_bot(bot, seat),
            _ if key > 0
                && visits >= kinds
                && visits < kinds * knob!("drill", 9.0) as u64
                && self.rng.f32() < knob!("drill_chance", 0.5) =>
            {
                let kind = known.inputs.kinds[(visits % kinds) as usize];
                let score = known.statistics.score(Choice::Kind(kind));
                if self.rng.f32() < score.safety(score)
                    && self.search(kind, seat, known, reading)?
                {
                    self.is_aside = true;
                    return Ok(());
                }
            }
            (_, Some(inputs)) if self.rng.f32() < knob!("aside", 0.5) => {
                let input = inputs[below(&mut self.rng, inputs.len())].clone();
                if self.offer(seat, input, true)? {
                    self.is_aside = on!("aside_keeps");
                    return Ok(());
                }
            }
            _ => {}
        }
        if self.manner == Manner::Repeat {
            let Some(last) = self.context.last_input.clone() else { return Ok(()) };
            let kind = seat.engine.shapes.kind_of(last.index, &last.bytes);
            if self.offer(seat, last, true)? || self.search(kind, seat, known, reading)? {
                return Ok(());
            }
        }
        let mut chance = self.pace.0;
        while seat.has_room() && self.rng.f32() < chance {
            let mut weights = self.weights(known).clone();
            while self.refused.len() < MOST_REFUSALS
                && let Some(place) = weighted(&mut self.rng, weights.iter().copied())
                && !self.search(known.inputs.kinds[place], seat, known, reading)?
            {
                weights[place] = 0.0;
            }
            chance = self.pace.1;
        }
        Ok(())
    }

    pub fn was_refused(&self) -> bool {
        !self.refused.is_empty()
    }

    /// Learns from the tick that had this frame's inputs, and which may have set a record for the whole search.
    pub fn learn(&mut self, seat: &Seat, known: &Knowledge, seen: &Observation, is_record: bool) {
        // Of several inputs, there is no telling which had the effect.
        if self.sent.len() <= 1 {
            let kind = self.sent.first().map(|it| seat.engine.shapes.kind_of(it.index, &it.bytes));
            let is_judged = seen.is_watched && known.statistics.tells_clocks();
            let counts = self.own.counts.entry(kind).or_default();
            counts.sent += u64::from(kind.is_none());
            counts.watched += u64::from(is_judged);
            counts.had_an_effect +=
                u64::from(is_judged && (seen.has_sent || seen.change.is_some()));
            // A game may refuse an input with an event, so a change of the state counts for more.
            let effects = match seen.is_watched {
                true => f32::from(seen.change.is_some()).max(0.3 * f32::from(seen.has_sent)),
                false => f32::from(seen.has_sent || seat.engine.has_rules).max(0.3),
            };
            let finds = if effects > 0.0 { seen.rarity } else { 0.0 };
            self.own.add_score(&self.choices, Score { effects, finds, ..Score::TRY });
            if let (true, [input]) = (is_record, &self.sent[..]) {
                self.own
                    .dictionary
                    .entry(self.context.last_change)
                    .or_default()
                    .push(input.clone());
            }
        }
        if seen.has_moved && !self.sent.is_empty() {
            std::mem::swap(&mut self.suspects, &mut self.choices);
        }
        self.context.last_change = seen.change.unwrap_or(self.context.last_change);
        let last = self.sent.drain(..).next_back();
        if !std::mem::take(&mut self.is_aside) {
            self.context.last_input = last;
        }
        self.choices.clear();
        self.numbers.clear();
        self.refused.clear();
    }

    /// Holds a crash, the end of the game or the loss of its progress against the input that came last.
    pub fn blame(&mut self) {
        let culprits = if self.choices.is_empty() { &mut self.suspects } else { &mut self.choices };
        self.own.add_score(&std::mem::take(culprits), Score { harms: 1.0, ..Score::default() });
    }

    /// Sends an input unless its type or the rules refuse it, and returns whether it did.
    pub fn offer(
        &mut self,
        seat: &mut Seat,
        input: Input,
        obeys_rules: bool,
    ) -> Result<bool, Stop> {
        let is_allowed = match obeys_rules.then(|| seat.allows(&input, 0)) {
            // A rule changes nothing, so play goes on after it has panicked.
            Some(Err(Stop::Fault(fault))) => {
                if !self.sightings.iter().any(|known| known.fault.is_same(&fault)) {
                    let script = lock(&seat.pulse.script).clone();
                    self.sightings.push(Sighting { fault, script });
                }
                seat.take_back_question();
                false
            }
            answer => answer.transpose()?.unwrap_or(true),
        };
        let (is_sent, shapes) = (is_allowed && seat.send(&input, 0), &seat.engine.shapes);
        let counts =
            self.own.counts.entry(Some(shapes.kind_of(input.index, &input.bytes))).or_default();
        if !is_sent {
            counts.refused += 1;
            self.refused.insert(input);
            return Ok(false);
        }
        counts.sent += 1;
        self.own.seen.insert(shapes.roots[input.index]);
        shapes.walk(shapes.roots[input.index], &input.bytes, 0, |part| match part.token {
            Token::Number(number) => self.numbers.push((number.as_float() * STEPS) as i64),
            _ => self.own.seen.extend(shapes.variant_of(&part)),
        });
        self.sent.push(input);
        Ok(true)
    }

    /// Draws values of one kind until the rules accept one, and returns whether they did.
    fn search(
        &mut self,
        kind: usize,
        seat: &mut Seat,
        known: &Knowledge,
        reading: &Reading<'_>,
    ) -> Result<bool, Stop> {
        let situation = self.context.situation;
        // A kind that is seldom legal here gets fewer values, since there is seldom one to find.
        let chance = self.rng.f32() / legality(known, kind, situation);
        let most = if chance < 2.0 {
            MOST_VALUES
        } else if chance < 20.0 {
            20
        } else {
            1
        };
        let (mut draws, mut repeats, mut is_found) = (0, 0, false);
        while !is_found && draws < most && repeats < MOST_REPEATS {
            let Self { sources, rng, choices, .. } = self;
            let input =
                values::make(kind, (&seat.engine.shapes, known, reading), sources, rng, choices);
            let is_repeat = self.refused.contains(&input);
            (draws, repeats) = (draws + 1, if is_repeat { repeats + 1 } else { 0 });
            is_found = !is_repeat && self.offer(seat, input, true)?;
            if is_found {
                self.choices.extend([
                    Choice::AnyKind,
                    Choice::Kind(kind),
                    Choice::KindIn(kind, situation),
                ]);
            } else {
                self.own.add_score(&self.choices, Score::TRY);
                self.choices.clear();
            }
        }
        let score = Score { effects: is_found.into(), ..Score::TRY };
        self.own.add_score(&[Choice::Search(kind, situation)], score);
        Ok(is_found)
    }

    /// In the order of the kinds of inputs.
    fn weights(&mut self, known: &Knowledge) -> &Vec<f32> {
        let (situation, is_even) = (self.context.situation, self.manner == Manner::Even);
        let weigh = |&kind: &usize| {
            let choices = [Choice::AnyKind, Choice::Kind(kind), Choice::KindIn(kind, situation)];
            let [all, anywhere, here] = choices.map(|choice| known.statistics.score(choice));
            let legality = legality(known, kind, situation);
            // A kind that seldom works, or is seldom legal, needs the right moment, and so gets more tries.
            let merit = here.merit(anywhere, all)
                / (anywhere.merit(anywhere, all) * legality.max(0.1)).sqrt();
            (if is_even { 1.0 } else { merit }) * (10.0 * legality).min(1.0) * here.safety(anywhere)
        };
        let weigh_all = || known.inputs.kinds.iter().map(weigh).collect();
        self.weights.entry((situation, is_even)).or_insert_with(weigh_all)
    }

    fn send_for_bot(&mut self, bot: usize, seat: &mut Seat) -> Result<(), Stop> {
        let (shapes, mut inputs) = (&seat.engine.shapes, Vec::new());
        seat.game.ask_bot(bot, &mut self.rng, &mut |sent| {
            let values = shapes.split(sent.index, sent.count, sent.bytes);
            inputs.extend(values.map(|bytes| Input::new(sent.index, bytes)));
        })?;
        for input in inputs {
            if seat.has_room() {
                self.offer(seat, input, true)?;
            }
        }
        Ok(())
    }
}

/// How often a search for a value of this kind has found one in this situation.
fn legality(known: &Knowledge, kind: usize, situation: u64) -> f32 {
    let searches = known.statistics.score(Choice::Search(kind, situation));
    (searches.effects + 1.5) / (searches.tries + 1.5)
}
