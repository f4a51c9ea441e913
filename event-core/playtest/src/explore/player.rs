//! Chooses the inputs of a run. It keeps to one manner for a while, since a fault that needs one input a
//! hundred times, or three out of forty, is not met by drawing each anew.

use fastrand::Rng;
use foldhash::{HashMap, HashSet};

use super::job::Knowledge;
use super::observer::{Observation, Observer};
use super::statistics::{Choice, Score, Statistics};
use super::values::{self, SourceCache};
use crate::dice::{pick, weighted};
use crate::fault::{Sighting, Stop};
use crate::play::Input;
use crate::seat::Seat;
use crate::sync::lock;
use crate::{knob, on};

/// A kind gets up to so many values before another is tried. If the kind were drawn anew with each value,
/// the player would nearly always end its turn, or do whatever else is always legal.
const MOST_VALUES: u32 = 150;
/// A kind has run out of values once so many in a row were refused before.
const MOST_REPEATS: u32 = 6;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Manner {
    /// The kinds that have done well in this situation.
    #[default]
    Learned,
    Even,
    /// A few kinds and no others, which fuzzers call swarm testing.
    Few,
    /// What the last frame had, again and again.
    Repeat,
    Wait,
    Bot(usize),
}

#[derive(Default)]
pub struct Player {
    pub rng: Rng,
    /// What this job has counted.
    pub own: Statistics,
    pub sightings: Vec<Sighting>,
    pub manner: Manner,
    /// For `Few`, the weight of each kind of input.
    few: Vec<f32>,
    /// The chances that a frame has an input, that it has another, and that an input is the last one again.
    pace: f32,
    recall: f32,
    pub cue: u64,
    pub was_stuck: bool,
    is_aside: bool,
    burst: f32,
    stickiness: f32,
    /// By situation, the weight of each kind of input.
    weights: HashMap<u64, Vec<f32>>,
    sources: SourceCache,
    /// The inputs of this frame, and the last input of the one before it.
    pub sent: Vec<Input>,
    pub last_input: Option<Input>,
    pub refused: HashSet<Input>,
    /// The choices that made this frame's last input, and those behind the last change of the state.
    choices: Vec<Choice>,
    suspects: Vec<Choice>,
}

impl Player {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), ..Self::default() }
    }

    pub fn begin(&mut self, last_input: Option<Input>) {
        (self.last_input, self.sent) = (last_input, Vec::new());
        self.suspects.clear();
    }

    pub fn choose_manner(&mut self, frames: u64, knowledge: &Knowledge, situation: u64) {
        let manners = [
            (10.0, Manner::Learned),
            (knob!("even", 2.0), Manner::Even),
            (knob!("few", 4.0), Manner::Few),
            (knob!("repeat", 2.0), Manner::Repeat),
            (knob!("wait", 1.5), Manner::Wait),
        ];
        self.manner = pick(&mut self.rng, &manners);
        self.few = vec![0.0; knowledge.inputs.kinds.len()];
        for _ in 0..if self.manner == Manner::Few { self.rng.u8(1..=5) } else { 0 } {
            let manner = if self.rng.bool() { Manner::Learned } else { Manner::Even };
            let place = self.choose_kind(manner, knowledge, situation, &[]);
            self.few[place.unwrap_or_default()] += 1.0;
        }
        self.recall = if self.rng.f32() < knob!("recall", 0.5) { 0.9 } else { 0.0 };
        let slow = 1.0 / (1_u64 << self.rng.u32(1..frames.ilog2().clamp(2, 6))) as f32;
        (self.pace, self.burst) = pick(
            &mut self.rng,
            &[(6.0, (1.0, 0.0)), (1.0, (1.0, 0.6)), (knob!("slow", 1.0), (slow, 0.0))],
        );
        self.stickiness = pick(
            &mut self.rng,
            &[(4.0, 0.0), (knob!("sticky", 1.0), 0.5), (knob!("sticky", 1.0), 0.9)],
        );
    }

    pub fn send_frame(
        &mut self,
        seat: &mut Seat,
        knowledge: &Knowledge,
        observer: &Observer<'_>,
    ) -> Result<(), Stop> {
        self.refused.clear();
        let (mut chance, stickiness) = match self.manner {
            Manner::Bot(bot) if self.rng.u8(..16) > 0 => return self.send_for_bot(bot, seat),
            Manner::Wait => (0.0, 0.0),
            Manner::Repeat => (f32::from(self.last_input.is_some() || knob!("repeat_any", 0.0) > 0.0), 1.0),
            _ => (self.pace, self.stickiness),
        };
        let visits = knowledge.statistics.visits.get(&(self.cue + 1)).copied().unwrap_or(0) as f32 / knowledge.inputs.kinds.len() as f32;
        self.is_aside = false;
        if self.cue > 0 && self.manner != Manner::Wait && visits > knob!("probe_visits", 1.0) && self.rng.f32() < knob!("probe", 0.25) {
            let tries = |kind| [&knowledge.statistics, &self.own].map(|it| it.score(Choice::KindIn(kind, self.cue + 1)));
            let weights = Vec::from_iter(knowledge.inputs.kinds.iter().map(|&kind| {
                let [known, own] = tries(kind);
                let anywhere = knowledge.statistics.score(Choice::Kind(kind));
                let search = knowledge.statistics.score(Choice::Search(kind, observer.situation));
                let legal = (search.effects + 1.0) / (search.tries + 1.0);
                (if known.tries + own.tries < 1.0 { legal * (anywhere.tries - anywhere.effects + 1.0) / (anywhere.tries + 1.0) } else { 0.0 } + knob!("probe_finds", 20.0) * known.finds.powi(2) / (known.tries + 1.0).powi(2)) * anywhere.safety(anywhere)
            }));
            if self.rng.f32() < weights.iter().sum::<f32>() {
                let (manner, few) = (std::mem::replace(&mut self.manner, Manner::Few), std::mem::replace(&mut self.few, weights));
                self.draw(seat, knowledge, observer)?;
                (self.manner, self.few, self.is_aside) = (manner, few, true);
                return Ok(());
            }
        }
        while seat.has_room() && self.rng.f32() < chance {
            let answers = knowledge.statistics.answers.get(&self.cue).filter(|_| self.manner != Manner::Repeat && self.rng.f32() < self.recall);
            let answer = answers.map(|it| it[crate::dice::below(&mut self.rng, it.len()).max(crate::dice::below(&mut self.rng, it.len()))].clone());
            match answer.or_else(|| self.last_input.clone().filter(|_| self.rng.f32() < stickiness)) {
                Some(input) if self.offer(seat, input.clone())? => {}
                _ => self.draw(seat, knowledge, observer)?,
            }
            chance = if self.manner == Manner::Repeat { 0.0 } else { self.burst };
        }
        Ok(())
    }

    /// Learns from the tick that had this frame's inputs. `rarity` is from 0, to 1 for something new.
    pub fn learn(&mut self, knowledge: &Knowledge, seen: &Observation, rarity: f32) {
        // Of several inputs, there is no telling which had the effect.
        if self.sent.len() <= 1 {
            let kind =
                self.sent.first().map(|it| knowledge.engine.shapes.kind_of(it.index, &it.bytes));
            // Until some idle ticks were watched, a clock would pass for an effect.
            let is_judged = seen.is_watched && knowledge.statistics.idle > 2;
            let counts = self.own.counts.entry(kind).or_default();
            counts.sent += u64::from(kind.is_none());
            counts.watched += u64::from(is_judged);
            counts.had_an_effect += u64::from(is_judged && (seen.has_sent || seen.has_reacted));
            // A game may refuse an input with an event, so a change of the state counts for more.
            let effects = match seen.is_watched {
                true => (f32::from(seen.has_reacted) * if seen.is_familiar { knob!("familiar", 0.3) } else { 1.0 })
                    .max(knob!("event_only", 0.3) * f32::from(seen.has_sent)),
                false => f32::from(seen.has_sent || knowledge.engine.has_rules).max(0.3),
            };
            let finds = if effects > 0.0 && (!seen.is_familiar || !on!("familiar_finds")) { rarity } else { 0.0 };
            self.own.add_score(&self.choices, Score { effects, finds, ..Score::TRY });
        }
        if seen.has_moved && !self.sent.is_empty() {
            std::mem::swap(&mut self.suspects, &mut self.choices);
        }
        self.choices.clear();
        let last = self.sent.drain(..).next_back();
        if !self.is_aside { self.last_input = last; }
    }

    /// Holds a crash, the end of the game or the loss of its progress against the input that came last.
    pub fn blame(&mut self) {
        let culprits = if self.choices.is_empty() { &mut self.suspects } else { &mut self.choices };
        self.own.add_score(&std::mem::take(culprits), Score { harms: 1.0, ..Score::default() });
    }

    /// Sends an input if the rules allow it, and returns whether they did.
    pub fn offer(&mut self, seat: &mut Seat, input: Input) -> Result<bool, Stop> {
        let is_allowed = match seat.allows(&input, 0) {
            // A rule changes nothing, so play goes on after it has panicked.
            Err(Stop::Fault(fault)) => {
                if !self.sightings.iter().any(|known| known.fault.is_same(&fault)) {
                    self.sightings
                        .push(Sighting { fault, script: lock(&seat.pulse.script).clone() });
                }
                seat.take_back_question();
                false
            }
            answer => answer?,
        };
        let is_sent = is_allowed && seat.send(&input, 0);
        let kind = seat.engine.shapes.kind_of(input.index, &input.bytes);
        let counts = self.own.counts.entry(Some(kind)).or_default();
        counts.sent += u64::from(is_sent);
        counts.refused += u64::from(!is_sent);
        if is_sent {
            self.sent.push(input)
        } else {
            _ = self.refused.insert(input)
        }
        Ok(is_sent)
    }

    /// Tries one kind after another, until the rules accept a value.
    fn draw(
        &mut self,
        seat: &mut Seat,
        knowledge: &Knowledge,
        observer: &Observer<'_>,
    ) -> Result<(), Stop> {
        let (mut manner, mut failed) = (self.manner, Vec::new());
        if let (Manner::Repeat, Some(last)) = (manner, &self.last_input) && on!("same_kind") {
            let kind = knowledge.engine.shapes.kind_of(last.index, &last.bytes);
            (manner, self.few) = (Manner::Few, knowledge.inputs.kinds.iter().map(|&it| f32::from(it == kind)).collect());
        }
        while self.refused.len() < knob!("questions", 600.0) as usize
            && let Some(place) = self.choose_kind(manner, knowledge, observer.situation, &failed)
        {
            let kind = knowledge.inputs.kinds[place];
            let of_kind =
                [Choice::AnyKind, Choice::Kind(kind), Choice::KindIn(kind, observer.situation), Choice::KindIn(kind, self.cue + 1)];
            let search = Choice::Search(kind, observer.situation);
            let past = knowledge.statistics.score(search);
            let hope = (past.effects + 2.0) / (past.tries + 2.0);
            let most = if self.rng.f32() < hope * knob!("long_search", 2.0) { MOST_VALUES } else if self.rng.f32() < hope * knob!("any_search", 20.0) { knob!("short_search", 20.0) as u32 } else { 1 };
            let (mut draws, mut repeats) = (0, 0);
            while draws < most && repeats < MOST_REPEATS {
                self.choices.clear();
                let input = values::make(
                    kind,
                    (knowledge, &observer.reading),
                    &mut self.sources,
                    &mut self.rng,
                    &mut self.choices,
                );
                let is_repeat = self.refused.contains(&input);
                (draws, repeats) = (draws + 1, if is_repeat { repeats + 1 } else { 0 });
                if !is_repeat && self.offer(seat, input)? {
                    self.choices.extend(of_kind);
                    self.own.add_score(&[search], Score { effects: 1.0, ..Score::TRY });
                    return Ok(());
                }
                self.own.add_score(&self.choices, Score::TRY);
            }
            self.choices.clear();
            self.own.add_score(&[search], Score::TRY);
            manner = Manner::Learned;
            failed.push(place);
        }
        Ok(())
    }

    /// Returns a place among the kinds of inputs.
    fn choose_kind(
        &mut self,
        manner: Manner,
        knowledge: &Knowledge,
        situation: u64,
        except: &[usize],
    ) -> Option<usize> {
        let known = &knowledge.statistics;
        let cue = self.cue + 1;
        let visits = known.visits.get(&cue).copied().unwrap_or(0) as f32 / knowledge.inputs.kinds.len() as f32;
        let has_cue = cue > 1 && visits > knob!("cue_visits", 1.0);
        let weigh = |&kind: &usize| {
            let [all, anywhere, here, after, search] =
                [Choice::AnyKind, Choice::Kind(kind), Choice::KindIn(kind, situation), Choice::KindIn(kind, cue), Choice::Search(kind, situation)]
                    .map(|it| known.score(it));
            // A kind that seldom works may need the right moment, so that is held against it only in part.
            let merit = if has_cue { after.merit(here, all) } else { here.merit(anywhere, all) } / anywhere.merit(anywhere, all).powf(knob!("forgive", 0.5));
            let legal = (search.effects + 1.0) / (search.tries + 1.0);
            let merit = merit / (here.effects + 10.0).powf(knob!("least_played", 0.0)) / legal.max(0.1).powf(knob!("seldom_legal", 0.5));
            let bonus = if has_cue { knob!("bonus", 2.0) * visits.min(knob!("bonus_cap", 4.0)) / (1.0 + after.tries).powi(2) * legal } else { 0.0 };
            (if manner == Manner::Even { 1.0 } else { merit + bonus }) * (legal * knob!("illegal", 10.0)).min(1.0) * here.safety(anywhere)
        };
        let key = if manner == Manner::Even { !situation } else { situation ^ if has_cue { cue } else { 0 } };
        let weights = match manner {
            Manner::Few => &self.few,
            _ => self
                .weights
                .entry(key)
                .or_insert_with(|| knowledge.inputs.kinds.iter().map(weigh).collect()),
        };
        let open =
            |(place, &weight): (usize, &f32)| if except.contains(&place) { 0.0 } else { weight };
        let _ = on!("x");
        weighted(&mut self.rng, weights.iter().enumerate().map(open))
    }

    fn send_for_bot(&mut self, bot: usize, seat: &mut Seat) -> Result<(), Stop> {
        let (shapes, mut inputs) = (&seat.engine.shapes, Vec::new());
        seat.game.ask_bot(bot, &mut self.rng, &mut |sent| {
            let values = shapes.split(sent.index, sent.count, sent.bytes);
            inputs.extend(values.map(|bytes| Input::new(sent.index, bytes)));
        })?;
        for input in inputs {
            if seat.has_room() {
                self.offer(seat, input)?;
            }
        }
        Ok(())
    }
}
