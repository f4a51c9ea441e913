//! Chooses the inputs of a run. It keeps to one manner for a while, since a fault that needs one input a
//! hundred times, or none for ten seconds, is not met by drawing each frame anew.

use foldhash::{HashMap, HashSet};

use super::job::Knowledge;
use super::observer::Observation;
use super::statistics::{Choice, Score, Statistics};
use super::values::Draws;
use crate::dice::{below, weighted};
use crate::fault::{Sighting, Stop};
use crate::play::Input;
use crate::reading::Reading;
use crate::seat::Seat;

/// A kind gets up to so many values before another is tried. If the kind were drawn anew with each value,
/// the player would nearly always end its turn, or do whatever else is always legal.
const MOST_VALUES: f32 = 150.0;
/// A kind has run out of values once so many in a row were refused before.
const MOST_REPEATS: u32 = 6;
/// After so many refusals, a frame goes without an input.
const MOST_REFUSALS: usize = 600;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Manner {
    /// The kinds that have done well in this situation.
    #[default]
    Learned,
    /// The same, with several inputs in a frame.
    Bursts,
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
    pub draws: Draws,
    /// What this job has counted.
    pub own: Statistics,
    pub context: Context,
    pub manner: Manner,
    /// The inputs of this frame, and those that were refused.
    pub sent: Vec<Input>,
    pub refused: HashSet<Input>,
    /// By situation, and by whether the manner is even, the weight of each kind of input.
    weights: HashMap<(u64, bool), Vec<f32>>,
    /// Whether this frame's input came from the dictionary, so that `Repeat` goes on with the one before.
    is_aside: bool,
    /// The choices behind the last change of the state.
    suspects: Vec<Choice>,
}

impl Player {
    pub fn begin(&mut self, context: &Context) {
        (self.sent, self.refused, self.suspects) = Default::default();
        self.context = context.clone();
    }

    /// Returns for how many frames the manner holds, in a run of `frames`.
    pub fn choose_manner(&mut self, frames: u64, bot: Option<usize>, known: &Knowledge) -> u64 {
        use Manner::{Bursts, Even, Learned, Repeat, Wait};
        if !known.statistics.tells_clocks() {
            self.manner = if self.own.idle < self.own.busy { Wait } else { Even };
            return 4;
        }
        let manners = [(10.0, Learned), (2.0, Bursts), (3.0, Even), (2.0, Repeat), (1.5, Wait)];
        let mut draw = || weighted(&mut self.draws.rng, manners.iter().map(|it| it.0)).unwrap_or(0);
        self.manner = bot.map_or_else(|| manners[draw()].1, Manner::Bot);
        frames.min(self.draws.rng.u64(1..=frames + frames / 2))
    }

    pub fn send(&mut self, seat: &mut Seat, known: &Knowledge, game: &Reading) -> Result<(), Stop> {
        let (rng, dictionary) = (&mut self.draws.rng, &known.statistics.dictionary);
        match (self.manner, dictionary.get(&self.context.last_change)) {
            (Manner::Wait, _) => return Ok(()),
            (Manner::Bot(bot), _) if rng.u8(..16) > 0 => return self.send_for_bot(bot, seat),
            (_, Some(inputs)) if rng.bool() => {
                let input = inputs[below(rng, inputs.len())].clone();
                self.is_aside = self.offer(seat, input, true)?;
            }
            _ => {}
        }
        if self.manner == Manner::Repeat && !self.is_aside {
            let Some(last) = self.context.last_input.clone() else { return Ok(()) };
            let kind = seat.engine.shapes.kind_of(last.index, &last.bytes);
            _ = self.offer(seat, last, true)? || self.search(kind, seat, known, game)?;
        }
        let mut wants_more = self.sent.is_empty();
        while wants_more && seat.has_room() {
            let mut weights = self.weights(known).clone();
            while self.refused.len() < MOST_REFUSALS
                && let Some(place) = weighted(&mut self.draws.rng, weights.iter().copied())
                && !self.search(known.inputs.kinds[place], seat, known, game)?
            {
                weights[place] = 0.0;
            }
            wants_more = self.manner == Manner::Bursts && self.draws.rng.f32() < 0.6;
        }
        Ok(())
    }

    /// Learns from the tick that had this frame's inputs, and which may have set a record for the whole search.
    pub fn learn(&mut self, known: &Knowledge, seen: &Observation, is_record: bool) {
        // Of several inputs, there is no telling which had the effect.
        if let ([] | [_], input) = (&self.sent[..], self.sent.first()) {
            let kind = input.map(|it| known.engine.shapes.kind_of(it.index, &it.bytes));
            let is_judged = seen.is_watched && known.statistics.tells_clocks();
            let counts = self.own.counts.entry(kind).or_default();
            counts.sent += u64::from(kind.is_none());
            counts.watched += u64::from(is_judged);
            counts.had_an_effect +=
                u64::from(is_judged && (seen.has_sent || seen.change.is_some()));
            // A game may refuse an input with an event, so a change of the state counts for more.
            let effects = match seen.is_watched {
                true => f32::from(seen.change.is_some()).max(0.3 * f32::from(seen.has_sent)),
                false => f32::from(seen.has_sent || known.engine.has_rules).max(0.3),
            };
            self.own.add_score(&self.draws.choices, Score { effects, ..Score::TRY });
            if let Some(input) = input.filter(|_| is_record).cloned() {
                self.own.dictionary.entry(self.context.last_change).or_default().push(input);
            }
        }
        if seen.has_moved && !self.sent.is_empty() {
            std::mem::swap(&mut self.suspects, &mut self.draws.choices);
        }
        self.context.last_change = seen.change.unwrap_or(self.context.last_change);
        if !std::mem::take(&mut self.is_aside) {
            self.context.last_input = self.sent.pop();
        }
        self.sent.clear();
        self.refused.clear();
        self.draws.choices.clear();
    }

    /// Holds a crash, the end of the game or the loss of its progress against the input that came last.
    pub fn blame(&mut self) {
        let latest = &mut self.draws.choices;
        let culprits = std::mem::take(if latest.is_empty() { &mut self.suspects } else { latest });
        self.own.add_score(&culprits, Score { harms: 1.0, ..Score::default() });
    }

    /// Sends an input unless its type refuses it, or the rules if it `obeys` them. Returns whether it did.
    pub fn offer(&mut self, seat: &mut Seat, input: Input, obeys: bool) -> Result<bool, Stop> {
        let is_allowed = match if obeys { seat.allows(&input, 0) } else { Ok(true) } {
            // A rule changes nothing, so play goes on after it has panicked.
            Err(Stop::Fault(fault)) => {
                if !seat.pulse.found.lock().iter().any(|known| known.fault.is_same(&fault)) {
                    let script = seat.pulse.script.lock().clone();
                    seat.pulse.found.lock().push(Sighting { fault, script });
                }
                seat.take_back_question();
                false
            }
            answer => answer?,
        };
        let (is_sent, shapes) = (is_allowed && seat.send(&input, 0), &seat.engine.shapes);
        let (kind, root) = (shapes.kind_of(input.index, &input.bytes), shapes.roots[input.index]);
        let counts = self.own.counts.entry(Some(kind)).or_default();
        if is_sent {
            counts.sent += 1;
            self.own.seen.insert(root);
            shapes.walk(root, &input.bytes, 0, |it| self.own.seen.extend(shapes.variant_of(&it)));
            self.sent.push(input);
        } else {
            counts.refused += 1;
            self.refused.insert(input);
        }
        Ok(is_sent)
    }

    /// Draws values of one kind until the rules accept one, and returns whether they did.
    fn search(
        &mut self,
        kind: usize,
        seat: &mut Seat,
        known: &Knowledge,
        game: &Reading,
    ) -> Result<bool, Stop> {
        let search = Choice::Search(kind, self.context.situation);
        // A kind that is seldom legal here gets only a part of a search, since there is seldom a value to find.
        let part = (2.0 * known.statistics.score(search).rate()).min(1.0);
        let (mut left, mut repeats) = (part * MOST_VALUES, 0);
        while left > 0.0 && repeats < MOST_REPEATS {
            let input = self.draws.input(kind, known, game);
            let is_repeat = self.refused.contains(&input);
            (left, repeats) = (left - 1.0, if is_repeat { repeats + 1 } else { 0 });
            if !is_repeat && self.offer(seat, input, true)? {
                self.draws.choices.extend(Choice::of_kind(kind, self.context.situation));
                self.own.add_score(&[search], Score { effects: 1.0, ..Score::TRY });
                return Ok(true);
            }
            self.own.add_score(&self.draws.choices, Score::TRY);
        }
        self.draws.choices.clear();
        let tries = if left > 0.0 { 1.0 } else { part };
        self.own.add_score(&[search], Score { tries, ..Score::default() });
        Ok(false)
    }

    /// The weight of each kind of input, here and in this manner.
    fn weights(&mut self, known: &Knowledge) -> &Vec<f32> {
        let key @ (situation, is_even) = (self.context.situation, self.manner == Manner::Even);
        let weigh = |&kind: &usize| {
            let score = |choice| known.statistics.score(choice);
            let [all, anywhere, here] = Choice::of_kind(kind, situation).map(score);
            let legality = score(Choice::Search(kind, situation)).rate();
            // A kind that seldom works, or is seldom legal, needs the right moment, and so gets more tries.
            let ease = (anywhere.merit(anywhere, all) * legality.max(0.1)).sqrt();
            let merit = if is_even { 1.0 } else { here.merit(anywhere, all) / ease };
            merit * (10.0 * legality).min(1.0) * here.safety(anywhere)
        };
        self.weights.entry(key).or_insert_with(|| known.inputs.kinds.iter().map(weigh).collect())
    }

    fn send_for_bot(&mut self, bot: usize, seat: &mut Seat) -> Result<(), Stop> {
        let (shapes, mut inputs) = (&seat.engine.shapes, Vec::new());
        seat.game.ask_bot(bot, &mut self.draws.rng, &mut |sent| {
            let values = shapes.split(sent.index, sent.count, sent.bytes);
            inputs.extend(values.map(|bytes| Input::new(sent.index, bytes)));
        })?;
        for input in inputs {
            _ = seat.has_room() && self.offer(seat, input, true)?;
        }
        Ok(())
    }
}
