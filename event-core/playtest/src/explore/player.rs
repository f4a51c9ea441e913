//! The search's own player, which chooses the inputs of each frame.
//!
//! It keeps to one *manner* of playing, such as repeating an input or waiting, for several frames. Choosing
//! each frame independently would almost never find a bug that needs the same input a hundred times, or no
//! input for ten seconds.

use foldhash::{HashMap, HashSet};

use super::job::Knowledge;
use super::observer::Observation;
use super::statistics::{Choice, Score, Statistics};
use super::values::Draws;
use crate::dice::{below, weighted};
use crate::fault::{Sighting, Stop};
use crate::play::EncodedInput;
use crate::reading::GameReading;
use crate::seat::Seat;

/// The most values that are tried for one kind of input before the player moves on to another kind. If it
/// picked a new kind after each refusal, it would nearly always send the kinds that are always legal, such
/// as ending the turn.
const MOST_VALUES: f32 = 150.0;
/// The player gives up on a kind of input after it generates this many values in a row that were already
/// refused in this frame. The kind then probably has no other values.
const MOST_REPEATS: u32 = 6;
/// Once this many inputs have been refused in one frame, the player tries no further kinds in that frame.
const MOST_REFUSALS: usize = 600;

/// A strategy for choosing inputs, which the player keeps to for several frames.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Manner {
    /// Send one input in each frame, and prefer the kinds of input that have had an effect in the game's
    /// current screen or phase.
    #[default]
    Learned,
    /// Choose kinds as `Learned` does, but often send several inputs in one frame.
    Bursts,
    /// Send one input in each frame, without preferring the kinds that have had an effect.
    Even,
    /// Send the previous frame's input again. If it is refused, try another value of the same kind.
    Repeat,
    /// Send nothing.
    Wait,
    /// Let the user's bot with this index choose the inputs, in all but a few frames.
    Bot(usize),
}

/// What the player knows about the game at one moment. It is stored with each corpus entry, so that a run
/// can continue with it.
#[derive(Clone, Default)]
pub struct Context {
    /// A hash of the state's outermost enum variants and flags. It distinguishes a menu from the map, or
    /// one phase of a turn from the next.
    pub situation: u64,
    /// How full the state's nested lists are, such as the rows of a board; see `GameReading::clutter`.
    pub clutter: u64,
    last_input: Option<EncodedInput>,
    /// The hash of the most recent change to the state, which is the key into `Statistics::dictionary`.
    last_change: u64,
}

/// Chooses and sends the inputs of one job, and collects statistics on what they did.
#[derive(Default)]
pub struct Player {
    pub draws: Draws,
    /// The statistics that this job has collected.
    pub own: Statistics,
    pub context: Context,
    pub manner: Manner,
    /// The inputs that have been sent in the current frame.
    pub sent: Vec<EncodedInput>,
    /// The inputs that have been refused in the current frame.
    pub refused: HashSet<EncodedInput>,
    /// A cache of the weight with which to pick each kind of input. The key is the situation (a hash of the
    /// game's screen or phase), and whether the player's manner is `Manner::Even`.
    weights: HashMap<(u64, bool), Vec<f32>>,
    /// Whether this frame's input came from `Statistics::dictionary`, the inputs that worked well after the
    /// same change of state before. Such an input does not replace `last_input`, so `Manner::Repeat`
    /// afterwards continues with the input that it was repeating.
    is_from_dictionary: bool,
    /// The choices (of a kind of input, and of sources for its values) that produced the last input to
    /// change the state. Their scores are lowered if the game later ends in a frame without input.
    suspects: Vec<Choice>,
}

impl Player {
    pub fn begin(&mut self, context: &Context) {
        (self.sent, self.refused, self.suspects) = Default::default();
        self.context = context.clone();
    }

    /// Picks the manner of playing, and returns for how many frames to keep it. `frames` is the planned
    /// length of the run.
    pub fn choose_manner(&mut self, frames: u64, bot: Option<usize>, known: &Knowledge) -> u64 {
        use Manner::{Bursts, Even, Learned, Repeat, Wait};
        if !known.statistics.can_detect_clocks() {
            // Alternate between waiting and sending, to learn which paths change without any input.
            self.manner = if self.own.idle < self.own.busy { Wait } else { Even };
            return 4;
        }
        let manners = [(10.0, Learned), (2.0, Bursts), (3.0, Even), (2.0, Repeat), (1.5, Wait)];
        let mut draw = || weighted(&mut self.draws.rng, manners.iter().map(|it| it.0)).unwrap_or(0);
        self.manner = bot.map_or_else(|| manners[draw()].1, Manner::Bot);
        frames.min(self.draws.rng.u64(1..=frames + frames / 2))
    }

    /// Chooses the inputs of the next frame according to the current manner, and sends them.
    pub fn send(
        &mut self,
        seat: &mut Seat,
        known: &Knowledge,
        game: &GameReading,
    ) -> Result<(), Stop> {
        let rng = &mut self.draws.rng;
        let dictionary = &known.statistics.dictionary;
        match (self.manner, dictionary.get(&self.context.last_change)) {
            (Manner::Wait, _) => return Ok(()),
            (Manner::Bot(bot), _) if rng.u8(..16) > 0 => return self.send_for_bot(bot, seat),
            (_, Some(inputs)) if rng.bool() => {
                let input = inputs[below(rng, inputs.len())].clone();
                self.is_from_dictionary = self.offer(seat, input, true)?;
            }
            _ => {}
        }
        if self.manner == Manner::Repeat && !self.is_from_dictionary {
            let Some(last) = self.context.last_input.clone() else { return Ok(()) };
            let kind = seat.engine.shapes.kind_of(last.index, &last.bytes);
            _ = self.offer(seat, last, true)? || self.search(kind, seat, known, game)?;
        }
        let mut wants_more = self.sent.is_empty();
        let kinds = &known.inputs.kinds;
        let has_room =
            |seat: &Seat, kind: usize| seat.has_room(known.engine.shapes.kinds[kind].index);
        while wants_more && kinds.iter().any(|&kind| has_room(seat, kind)) {
            let mut weights = self.weights(known).clone();
            for (weight, &kind) in weights.iter_mut().zip(kinds) {
                if !has_room(seat, kind) {
                    *weight = 0.0;
                }
            }
            while self.refused.len() < MOST_REFUSALS
                && let Some(place) = weighted(&mut self.draws.rng, weights.iter().copied())
                && !self.search(kinds[place], seat, known, game)?
            {
                weights[place] = 0.0;
            }
            wants_more = self.manner == Manner::Bursts && self.draws.rng.f32() < 0.6;
        }
        Ok(())
    }

    /// Updates the statistics with what the last tick did, and gets ready for the next frame. `is_record`
    /// says whether that tick took a value of the game, such as its gold, higher or lower than the whole
    /// search had seen.
    pub fn learn(&mut self, known: &Knowledge, seen: &Observation, is_record: bool) {
        // Learn only from frames with at most one input. With several, it is unknown which one had the
        // effect.
        if let ([] | [_], input) = (&self.sent[..], self.sent.first()) {
            let kind = input.map(|it| known.engine.shapes.kind_of(it.index, &it.bytes));
            let is_judged = seen.is_watched && known.statistics.can_detect_clocks();
            let counts = self.own.counts.entry(kind).or_default();
            counts.sent += u64::from(kind.is_none());
            counts.watched += u64::from(is_judged);
            counts.had_an_effect +=
                u64::from(is_judged && (seen.has_sent || seen.change.is_some()));
            // A change of the state scores higher than an event, because a game may also answer an invalid
            // input with an event.
            let effects = match seen.is_watched {
                true => f32::from(seen.change.is_some()).max(0.3 * f32::from(seen.has_sent)),
                false => f32::from(seen.has_sent || known.engine.has_rules()).max(0.3),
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
        if !std::mem::take(&mut self.is_from_dictionary) {
            self.context.last_input = self.sent.pop();
        }
        self.sent.clear();
        self.refused.clear();
        self.draws.choices.clear();
    }

    /// Lowers the scores of the choices that produced the latest input (its kind and the sources of its
    /// values), so that they are made less often. It is called after a crash, a game over, or a loss of
    /// progress.
    pub fn blame(&mut self) {
        let latest = &mut self.draws.choices;
        let culprits = std::mem::take(if latest.is_empty() { &mut self.suspects } else { latest });
        self.own.add_score(&culprits, Score { harms: 1.0, ..Score::default() });
    }

    /// Tries to send an input, counts it as sent or refused for the report, and returns whether it was
    /// sent. The `Deserialize` of the input's type may refuse it, and so may the rules of `Playtest::allow`
    /// if `obeys` is true.
    pub fn offer(
        &mut self,
        seat: &mut Seat,
        input: EncodedInput,
        obeys: bool,
    ) -> Result<bool, Stop> {
        let answer = if obeys { seat.allows(&input, 0) } else { Ok(true) };
        let is_allowed = match answer {
            // A rule has panicked. Record the fault and treat the input as refused. Play can continue,
            // because a rule cannot change the game.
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
        let is_sent = is_allowed && seat.send(&input, 0);
        let shapes = &seat.engine.shapes;
        let kind = shapes.kind_of(input.index, &input.bytes);
        let root = shapes.roots[input.index];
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

    /// Generates values for one kind of input until one is accepted and sent. Returns `false` if it gives
    /// up first.
    fn search(
        &mut self,
        kind: usize,
        seat: &mut Seat,
        known: &Knowledge,
        game: &GameReading,
    ) -> Result<bool, Stop> {
        let search = Choice::Search(kind, self.context.situation);
        // Try fewer values for a kind that has seldom had a legal value in this situation.
        let part = (2.0 * known.statistics.score(search).rate()).min(1.0);
        let mut left = part * MOST_VALUES;
        let mut repeats = 0;
        while left > 0.0 && repeats < MOST_REPEATS {
            let input = self.draws.input(kind, known, game);
            let is_repeat = self.refused.contains(&input);
            left -= 1.0;
            repeats = if is_repeat { repeats + 1 } else { 0 };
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

    /// Returns the weight with which to pick each kind of input, given the game's current screen or phase
    /// and the player's current `Manner`.
    fn weights(&mut self, known: &Knowledge) -> &Vec<f32> {
        let key @ (situation, is_even) = (self.context.situation, self.manner == Manner::Even);
        let weigh = |&kind: &usize| {
            let score = |choice| known.statistics.score(choice);
            let [all, anywhere, here] = Choice::of_kind(kind, situation).map(score);
            let legality = score(Choice::Search(kind, situation)).rate();
            // Dividing by `ease` gives more tries to a kind that is seldom legal or seldom has an effect
            // anywhere. Such a kind probably works only at the right moment.
            let ease = (anywhere.merit(anywhere, all) * legality.max(0.1)).sqrt();
            let merit = if is_even { 1.0 } else { here.merit(anywhere, all) / ease };
            merit * (10.0 * legality).min(1.0) * here.safety(anywhere)
        };
        self.weights.entry(key).or_insert_with(|| known.inputs.kinds.iter().map(weigh).collect())
    }

    fn send_for_bot(&mut self, bot: usize, seat: &mut Seat) -> Result<(), Stop> {
        let shapes = &seat.engine.shapes;
        let mut inputs = Vec::new();
        seat.game.ask_bot(bot, &mut self.draws.rng, &mut |sent| {
            let values = shapes.split(sent.index, sent.count, sent.bytes);
            inputs.extend(values.map(|bytes| EncodedInput::new(sent.index, bytes)));
        })?;
        for input in inputs {
            if seat.has_room(input.index) {
                self.offer(seat, input, true)?;
            } else if seat.engine.settings.inputs_per_frame.is_none() {
                self.own.has_held_back_a_bot = true;
            }
        }
        Ok(())
    }
}
