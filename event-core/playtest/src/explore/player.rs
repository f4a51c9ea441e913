//! Chooses a run's inputs. It keeps to one manner for a while, since a fault that needs one input a
//! hundred times, or three out of forty, is not met by drawing each anew.

use fastrand::Rng;

use super::habits::{Score, Try};
use super::job::Knowledge;
use super::memory::Memory;
use super::values::Maker;
use crate::dice::{below, pick};
use crate::fault::Stop;
use crate::play::Input;
use crate::seat::Seat;

/// An action gets so many values before another is tried, so that one whose values are often refused does
/// not come less often for that. The last value of the last action is all examples.
const VALUES: u8 = 6;
const ACTIONS: u8 = 3;
/// Only a run of at least this many frames has the time to probe.
const PROBING_RUN: u64 = 32;

#[derive(Clone, Copy)]
enum Manner {
    /// What has worked in this context.
    Learned,
    Even,
    /// A few actions and no others.
    Few,
    /// The last inputs, again and again.
    Encore,
    Bot(usize),
}

pub struct Player<'a> {
    knowledge: &'a Knowledge,
    pub rng: Rng,
    manner: Manner,
    few: Vec<usize>,
    /// The inputs of an encore, and the place of the next.
    encore: (Vec<Input>, usize),
    /// Until it changes its manner.
    frames_left: u64,
    /// The chances that a frame has an input, and that it has another.
    pace: f32,
    burst: f32,
    /// The chances that an input is one that set a record after this cue, or else the last one again.
    recall: f32,
    stickiness: f32,
    last: Option<Input>,
    /// The actions that seldom work, and are yet to be tried after the last cue of `probed`.
    dormant: Vec<usize>,
    probed: Vec<u64>,
    /// The inputs of the last frame.
    pub sent: Vec<Input>,
    /// The last of them that was drawn anew.
    pub drawn: Option<Try>,
}

impl<'a> Player<'a> {
    pub fn new(knowledge: &'a Knowledge, seed: u64) -> Self {
        Self {
            knowledge,
            rng: Rng::with_seed(seed),
            manner: Manner::Learned,
            few: Vec::new(),
            encore: (Vec::new(), 0),
            frames_left: 0,
            pace: 1.0,
            burst: 0.0,
            recall: 0.0,
            stickiness: 0.0,
            last: None,
            dormant: Vec::new(),
            probed: Vec::new(),
            sent: Vec::new(),
            drawn: None,
        }
    }

    /// For a new player.
    pub fn hold(&mut self, action: usize, frames: u64) {
        (self.manner, self.few, self.frames_left, self.stickiness) =
            (Manner::Few, vec![action], frames, 1.0);
    }

    /// Plays the inputs since the last one's kind came before, and returns how many frames that takes.
    /// What led to the second level often leads to the third.
    pub fn repeat_last_lap(&mut self, memory: &Memory) -> u64 {
        self.encore = (memory.last_inputs(memory.lap()), 0);
        (self.manner, self.pace, self.burst) = (Manner::Encore, 1.0, 0.0);
        self.frames_left = self.encore.0.len() as u64;
        self.frames_left
    }

    /// Whether it tries so many things that silence means a game that has ended.
    pub fn tries_all(&self) -> bool {
        matches!(self.manner, Manner::Learned | Manner::Even)
    }

    /// Whether its inputs are known to do nothing, as a rule.
    pub fn is_probing(&self) -> bool {
        !self.dormant.is_empty()
    }

    /// The cues after which it tried all that seldom works.
    pub fn into_probed(mut self) -> Vec<u64> {
        self.probed.truncate(self.probed.len() - usize::from(self.is_probing()));
        self.probed
    }

    pub fn send_frame(
        &mut self,
        seat: &mut Seat,
        memory: &Memory,
        patience: u64,
    ) -> Result<(), Stop> {
        if self.frames_left == 0 {
            self.change_manner(memory, patience, seat.engine.bots);
        }
        self.frames_left -= 1;
        if let Manner::Bot(bot) = self.manner
            && self.rng.u8(..16) > 0
        {
            return self.send_for_bot(bot, seat);
        }
        if let Some(action) = self.next_probe(memory, patience) {
            return self.draw(seat, memory, Some(action));
        }
        let mut chance = self.pace;
        while seat.has_room() && self.rng.f32() < chance {
            match self.known_input(memory) {
                Some(input) if seat.offer(&input)? => self.sent.push(input),
                _ => self.draw(seat, memory, None)?,
            }
            chance = self.burst;
        }
        Ok(())
    }

    fn change_manner(&mut self, memory: &Memory, patience: u64, bots: usize) {
        let (rng, habits) = (&mut self.rng, &self.knowledge.habits);
        let bot = (if bots > 0 { 14.0 } else { 0.0 }, Manner::Bot(below(rng, bots.max(1))));
        self.manner = pick(
            rng,
            &[
                (10.0, Manner::Learned),
                (2.0, Manner::Even),
                (4.0, Manner::Few),
                (3.0, Manner::Encore),
                bot,
            ],
        );
        match self.manner {
            Manner::Few => {
                self.few = Vec::from_iter((0..rng.u8(1..=5)).map(|_| match rng.bool() {
                    true => habits.likely_action(memory.context, rng),
                    false => habits.any_action(rng),
                }));
            }
            Manner::Encore => {
                let most = 2 << rng.u32(..6);
                self.encore = (
                    memory.last_inputs(if rng.bool() {
                        memory.lap()
                    } else {
                        1 + below(rng, most)
                    }),
                    0,
                );
            }
            _ => {}
        }
        self.frames_left = if rng.bool() { u64::MAX } else { rng.u64(1..=patience) };
        let slow = 1.0 / (1_u64 << rng.u32(1..patience.ilog2().max(2))) as f32;
        (self.pace, self.burst) =
            pick(rng, &[(6.0, (1.0, 0.0)), (1.0, (1.0, 0.6)), (1.0, (slow, 0.0))]);
        self.recall = pick(rng, &[(3.0, 0.0), (1.0, 0.5), (2.0, 0.95)]);
        self.stickiness = pick(rng, &[(4.0, 0.0), (1.0, 0.5), (1.0, 0.9)]);
    }

    /// An action that seems to do nothing may need the right spot, so each new cue gets all of them once.
    fn next_probe(&mut self, memory: &Memory, patience: u64) -> Option<usize> {
        if self.probed.last() != Some(&memory.cue) {
            let habits = &self.knowledge.habits;
            self.dormant.clear();
            if patience >= PROBING_RUN
                && self.tries_all()
                && !habits.has_probed(memory.cue)
                && !self.probed.contains(&memory.cue)
            {
                self.probed.push(memory.cue);
                self.dormant.extend(habits.dormant_actions());
            }
        }
        (!self.dormant.is_empty())
            .then(|| self.dormant.swap_remove(below(&mut self.rng, self.dormant.len())))
    }

    fn known_input(&mut self, memory: &Memory) -> Option<Input> {
        if let (Manner::Encore, (inputs, next)) = (self.manner, &mut self.encore) {
            *next += 1;
            return inputs.get((*next - 1) % inputs.len().max(1)).cloned();
        }
        let recalls = self.rng.f32() < self.recall;
        let answer =
            recalls.then(|| self.knowledge.habits.answer(memory.cue, &mut self.rng)).flatten();
        answer.or(self.last.as_ref().filter(|_| self.rng.f32() < self.stickiness)).cloned()
    }

    fn draw(
        &mut self,
        seat: &mut Seat,
        memory: &Memory,
        mut first: Option<usize>,
    ) -> Result<(), Stop> {
        let (Knowledge { habits, donors, .. }, rng) = (self.knowledge, &mut self.rng);
        for nth in 0..ACTIONS {
            let action = first.take().unwrap_or_else(|| match self.manner {
                Manner::Few if nth == 0 => self.few[below(rng, self.few.len())],
                Manner::Even => habits.any_action(rng),
                _ => habits.likely_action(memory.context, rng),
            });
            for refused in nth * VALUES..(nth + 1) * VALUES {
                let mut maker = Maker { shapes: &seat.engine.shapes, donors, habits, memory, rng };
                let (input, sources) =
                    maker.make(action, f32::from(refused) / f32::from(ACTIONS * VALUES - 1));
                if seat.offer(&input)? {
                    let score = Score { tries: 1.0, ..Score::default() };
                    self.drawn = Some(Try { context: memory.context, action, sources, score });
                    self.last = Some(input.clone());
                    self.sent.push(input);
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn send_for_bot(&mut self, bot: usize, seat: &mut Seat) -> Result<(), Stop> {
        let (shapes, mut inputs) = (&seat.engine.shapes, Vec::new());
        seat.game.ask_bot(bot, &mut self.rng, &mut |sent| {
            let values = shapes.split(sent.index, sent.count, sent.bytes);
            inputs.extend(values.map(|bytes| Input::new(sent.index, bytes)));
        })?;
        for input in inputs {
            if seat.offer(&input)? {
                self.sent.push(input);
            }
        }
        Ok(())
    }
}
