//! Chooses a run's inputs. It keeps to one manner for a while, since a fault that needs one input a
//! hundred times, or three out of forty, is not met by drawing each anew.

use fastrand::Rng;

use super::habits::{Score, Try};
use super::memory::Memory;
use super::run::Knowledge;
use super::values::Maker;
use crate::dice::{below, weighted};
use crate::fault::Stop;
use crate::play::Input;
use crate::seat::Seat;

/// How many values are made for one input before it is left out. The last is all examples.
const ATTEMPTS: u8 = 9;

enum Manner {
    /// What has worked in this context.
    Learned,
    Even,
    /// A few actions and no others.
    Few(Vec<usize>),
    /// The same inputs again and again. If there are none yet, the next one is held.
    Cycle(Vec<Input>),
    Bot(usize),
}

pub struct Player<'a> {
    knowledge: &'a Knowledge,
    pub rng: Rng,
    manner: Manner,
    /// Until it changes its manner.
    frames_left: u64,
    /// The chances that a frame has an input, that it has another, and that one is the last again.
    pace: f32,
    burst: f32,
    stickiness: f32,
    last: Option<Input>,
    /// The inputs of the last frame.
    pub sent: Vec<Input>,
    /// One of them that was drawn anew.
    pub drawn: Option<Try>,
}

impl<'a> Player<'a> {
    pub fn new(knowledge: &'a Knowledge, seed: u64) -> Self {
        Self {
            knowledge,
            rng: Rng::with_seed(seed),
            manner: Manner::Learned,
            frames_left: 0,
            pace: 1.0,
            burst: 0.0,
            stickiness: 0.0,
            last: None,
            sent: Vec::new(),
            drawn: None,
        }
    }

    pub fn hold(&mut self, action: usize, frames: u64) {
        (self.manner, self.frames_left, self.stickiness) = (Manner::Few(vec![action]), frames, 1.0);
    }

    /// Whether it tries so many things that silence means a game that has ended.
    pub fn tries_all(&self) -> bool {
        matches!(self.manner, Manner::Learned | Manner::Even)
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
        let mut chance = self.pace;
        while seat.has_room() && self.rng.f32() < chance {
            self.send_one(seat, memory)?;
            chance = self.burst;
        }
        Ok(())
    }

    fn change_manner(&mut self, memory: &Memory, patience: u64, bots: usize) {
        let (rng, habits) = (&mut self.rng, &self.knowledge.habits);
        let of_bots = if bots > 0 { 12.0 } else { 0.0 };
        self.manner = match weighted(rng, [10.0, 2.0, 4.0, 2.0, 2.0, of_bots].into_iter()) {
            Some(0) | None => Manner::Learned,
            Some(1) => Manner::Even,
            Some(2) => Manner::Few(Vec::from_iter((0..rng.u8(1..=5)).map(|_| {
                if rng.bool() {
                    habits.likely_action(memory.context, rng)
                } else {
                    habits.any_action(rng)
                }
            }))),
            Some(3) => Manner::Cycle(Vec::new()),
            Some(4) => {
                let skipped = below(rng, memory.inputs.len().max(1));
                Manner::Cycle(memory.inputs.iter().skip(skipped).cloned().collect())
            }
            Some(_) => Manner::Bot(below(rng, bots)),
        };
        self.frames_left = if rng.bool() { u64::MAX } else { rng.u64(1..=patience) };
        (self.pace, self.burst) = match rng.u8(..8) {
            0 => (1.0 / (1_u64 << rng.u32(1..=patience.ilog2().max(2) - 1)) as f32, 0.0),
            1 => (1.0, 0.6),
            _ => (1.0, 0.0),
        };
        self.stickiness = [0.0, 0.0, 0.0, 0.2, 0.5, 0.9][below(rng, 6)];
    }

    fn send_one(&mut self, seat: &mut Seat, memory: &Memory) -> Result<(), Stop> {
        let again = match &mut self.manner {
            Manner::Cycle(inputs) if !inputs.is_empty() => {
                inputs.rotate_left(1);
                inputs.last()
            }
            _ => self.last.as_ref().filter(|_| self.rng.f32() < self.stickiness),
        };
        if let Some(input) = again
            && seat.offer(input, 0)?
        {
            self.sent.push(input.clone());
            return Ok(());
        }
        let Knowledge { habits, donors, .. } = self.knowledge;
        for refused in 0..ATTEMPTS {
            let rng = &mut self.rng;
            let action = match &self.manner {
                Manner::Few(actions) if refused < ATTEMPTS / 2 => {
                    actions[below(rng, actions.len())]
                }
                Manner::Even => habits.any_action(rng),
                Manner::Cycle(_) if rng.bool() => habits.any_action(rng),
                _ => habits.likely_action(memory.context, rng),
            };
            let (place, source) = habits.source(action, rng);
            let input = Maker { shapes: &seat.engine.shapes, donors, memory, rng }
                .make(action, source, refused);
            if seat.offer(&input, 0)? {
                let score = Score { tries: 1.0, ..Score::default() };
                self.drawn = Some(Try { context: memory.context, action, source: place, score });
                if let Manner::Cycle(inputs) = &mut self.manner
                    && inputs.is_empty()
                {
                    inputs.push(input.clone());
                }
                self.last = Some(input.clone());
                self.sent.push(input);
                break;
            }
        }
        Ok(())
    }

    fn send_for_bot(&mut self, bot: usize, seat: &mut Seat) -> Result<(), Stop> {
        let (shapes, mut inputs) = (&seat.engine.shapes, Vec::new());
        seat.game.ask_bot(bot, &mut self.rng, &mut |sent| {
            let values = shapes.split(sent.index, sent.count, sent.bytes);
            inputs.extend(values.map(|bytes| Input { index: sent.index, bytes: bytes.to_vec() }));
        })?;
        for input in inputs {
            if seat.offer(&input, 0)? {
                self.sent.push(input);
            }
        }
        Ok(())
    }
}
