//! One run: from a state, some frames of play, with a save after each that sent something new.

use std::sync::Arc;

use super::donors::Donors;
use super::habits::{Habits, Lessons};
use super::memory::Memory;
use super::player::Player;
use super::signs::{Aspect, Known, Measure, Sign, Watcher};
use super::trails::{Before, Place};
use crate::error::PlaytestError;
use crate::fault::{Fault, Stop};
use crate::play::{Origin, Play, Source, State};
use crate::seat::Seat;
use crate::shapes::{Form, Shapes, Token};

/// After a wait or a hold, this many frames are played, for what it changed in silence.
const FRAMES_AFTER_A_DRILL: u64 = 4;
/// A wait ends if the state after this many frames is the state after twice as many.
const STILL_AFTER: u64 = 8;
/// How many states of each recording are played on from, whatever they sent.
const LANDMARKS: u64 = 8;

/// What all runs of a round go by.
#[derive(Clone)]
pub struct Knowledge {
    pub known: Known,
    pub habits: Habits,
    pub donors: Donors,
}

pub struct Start {
    pub origin: Origin,
    pub memory: Memory,
    /// The way to it, unless it is a first state.
    pub place: Option<Place>,
}

impl Start {
    pub fn at(origin: Origin) -> Arc<Self> {
        Arc::new(Self { origin, memory: Memory::default(), place: None })
    }
}

pub enum Plan {
    /// Until this many frames have brought nothing new.
    Play {
        patience: u64,
    },
    Wait {
        frames: u64,
    },
    Hold {
        action: usize,
        frames: u64,
    },
    Follow(Play),
}

impl Plan {
    pub fn frames(&self) -> u64 {
        match self {
            Self::Play { patience } => *patience,
            Self::Wait { frames } | Self::Hold { frames, .. } => frames + FRAMES_AFTER_A_DRILL,
            Self::Follow(play) => play.frames,
        }
    }
}

pub struct Job {
    pub start: Arc<Start>,
    pub plan: Plan,
    pub limit: u64,
    pub seed: u64,
}

impl Job {
    pub fn before(&self, first: Origin) -> Before {
        self.start.place.map_or(Before::First(first), Before::Trail)
    }
}

/// A state in the middle of a run.
pub struct Saved {
    pub origin: Origin,
    pub memory: Memory,
    pub frames: u64,
}

pub struct Run {
    /// The job's, with the save of a new game.
    pub origin: Origin,
    pub play: Play,
    pub fault: Option<Fault>,
    pub finds: Vec<(Saved, Vec<Sign>)>,
    /// Whether its wait changed nothing, as in a game of turns.
    pub is_still: bool,
    /// The goals that it passed.
    pub hits: Vec<usize>,
    /// The sites of the types and the variants that had not been seen.
    pub seen: Vec<usize>,
    pub lessons: Lessons,
    /// Whether the game reacted to none of several inputs.
    pub was_ignored: bool,
}

impl Run {
    pub fn of(seat: &mut Seat, knowledge: &Knowledge, job: &Job) -> Result<Self, PlaytestError> {
        let engine = Arc::clone(&seat.engine);
        let run = Self {
            origin: job.start.origin.clone(),
            play: Play::default(),
            fault: None,
            finds: Vec::new(),
            is_still: false,
            hits: Vec::new(),
            seen: Vec::new(),
            lessons: Lessons::default(),
            was_ignored: false,
        };
        let mut running = Running {
            run,
            knowledge,
            shapes: &engine.shapes,
            watcher: Watcher::new(&engine.shapes, &knowledge.known),
            player: Player::new(knowledge, job.seed),
            memory: job.start.memory.clone(),
            kinds: Vec::new(),
            frames: 0,
            ignored: 0,
            unanswered: 0,
        };
        let fault = seat.attempt(|seat| running.play(seat, job))?;
        if fault.is_some() {
            running.blame_last_input();
        }
        Ok(Self { play: seat.take_play(), fault, ..running.run })
    }
}

struct Running<'a> {
    run: Run,
    knowledge: &'a Knowledge,
    shapes: &'a Shapes,
    watcher: Watcher<'a>,
    player: Player<'a>,
    memory: Memory,
    /// Those that the last tick sent.
    kinds: Vec<usize>,
    frames: u64,
    /// How many frames in a row had inputs and no effect.
    ignored: usize,
    /// The first of the tries that no effect has come after.
    unanswered: usize,
}

impl Running<'_> {
    fn play(&mut self, seat: &mut Seat, job: &Job) -> Result<(), Stop> {
        seat.begin(&job.start.origin)?;
        if matches!(self.run.origin.state, State::New) {
            self.run.origin.state = State::Taken(seat.snapshot()?);
            self.watch(seat)?;
            self.keep_if_new(seat)?;
        }
        match &job.plan {
            Plan::Play { patience } => self.play_on(seat, *patience, job.limit),
            Plan::Wait { frames } => {
                let mut earlier = None;
                while self.frames < job.limit.min(*frames) && !self.run.is_still {
                    self.frame(seat)?;
                    if [STILL_AFTER, 2 * STILL_AFTER].contains(&self.frames) {
                        let now = seat.snapshot()?;
                        self.run.is_still = earlier.replace(now.clone()) == Some(now);
                    }
                }
                self.play_on(seat, FRAMES_AFTER_A_DRILL, job.limit)
            }
            Plan::Hold { action, frames } => {
                self.player.hold(*action, *frames);
                while self.frames < job.limit.min(*frames) {
                    self.player.send_frame(seat, &self.memory, *frames)?;
                    self.frame(seat)?;
                }
                self.ignored = 0;
                self.play_on(seat, FRAMES_AFTER_A_DRILL, job.limit)
            }
            Plan::Follow(play) => {
                for (left, steps) in
                    (0..play.frames).rev().zip(play.by_frame()).take(job.limit as usize)
                {
                    seat.send_all(steps);
                    self.player.sent.extend(steps.iter().map(|step| step.input.clone()));
                    if left % play.frames.div_ceil(LANDMARKS) == 0 {
                        self.add_landmark();
                    }
                    self.frame(seat)?;
                }
                if play.frames == 0 {
                    self.add_landmark();
                    self.keep_if_new(seat)?;
                }
                Ok(())
            }
        }
    }

    fn add_landmark(&mut self) {
        self.watcher.fresh.push(Sign {
            gauge: 0,
            aspect: Aspect::Landmark,
            level: self.player.rng.i32(..),
        });
    }

    fn play_on(&mut self, seat: &mut Seat, patience: u64, limit: u64) -> Result<(), Stop> {
        let gap = self.knowledge.habits.usual_gap();
        // A game may count in silence, so some runs go on whatever it sends.
        let is_stubborn = self.player.rng.u8(..6) == 0;
        let mut end = self.frames + patience;
        while self.frames < end.min(limit) {
            self.player.send_frame(seat, &self.memory, patience)?;
            if self.frame(seat)? {
                end = end.max(self.frames + patience.min(32));
            }
            if let Some(gap) = gap.filter(|gap| self.ignored == 6 + 4 * gap) {
                self.blame_silence(gap);
                if !is_stubborn {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Runs a frame with the inputs that were sent, and returns whether it brought something new.
    fn frame(&mut self, seat: &mut Seat) -> Result<bool, Stop> {
        let has_input = !self.player.sent.is_empty();
        self.note_inputs();
        (self.frames, self.memory.frame) = (self.frames + 1, self.memory.frame + 1);
        seat.tick()?;
        self.watch(seat)?;
        self.run.lessons.traffic.count(&self.kinds, has_input);

        let habits = &self.knowledge.habits;
        let rarest = self.kinds.iter().filter_map(|&kind| Some((habits.rarity(kind)?, kind))).max();
        if let Some((_, kind)) = rarest {
            self.memory.context = kind + 1;
        }
        let promise = self.keep_if_new(seat)?;
        let tries = &mut self.run.lessons.tries;
        if has_input && (rarest.is_some() || promise.is_some()) {
            tries[self.unanswered..]
                .iter_mut()
                .for_each(|earlier| (earlier.score.survived, earlier.score.fatal) = (1.0, 0.0));
            (self.unanswered, self.ignored) = (tries.len(), 0);
        } else {
            self.ignored += usize::from(has_input);
        }
        if let Some(mut drawn) = self.player.drawn.take() {
            drawn.score.effects = f32::from(self.ignored == 0);
            drawn.score.rarity = rarest.map_or(0.0, |(rarity, _)| rarity as f32);
            drawn.score.finds = promise.unwrap_or_default();
            tries.push(drawn);
        }
        Ok(promise.is_some())
    }

    fn note_inputs(&mut self) {
        let (shapes, Knowledge { known, donors, .. }) = (self.shapes, self.knowledge);
        for input in self.player.sent.drain(..) {
            let mut kind = 0;
            let mut see = |site: usize| self.run.seen.extend((!known.seen[site]).then_some(site));
            see(shapes.roots[input.index]);
            shapes.walk(input.index, &input.bytes, 0, |part| {
                kind = shapes.sites[part.site].kind.unwrap_or(kind);
                if let (Token::Choice(variant), Form::Enum(payloads)) =
                    (part.token, &shapes.sites[part.site].form)
                {
                    see(payloads[variant]);
                }
            });
            if donors.is_useful[kind] {
                self.memory.remember(kind, &input.bytes);
            }
            self.memory.remember_input(input);
        }
    }

    fn watch(&mut self, seat: &mut Seat) -> Result<(), Stop> {
        let Self { watcher, memory, kinds, shapes, knowledge, .. } = self;
        kinds.clear();
        seat.game.for_each_sent(&mut |sent| {
            let root = shapes.roots[sent.index];
            watcher.see(root);
            // Events with no bytes are all alike, however many there are.
            if sent.bytes.is_empty() {
                let kind = shapes.sites[root].kind;
                return kinds
                    .extend(kind.filter(|&kind| memory.count(kind, sent.count.max(1) as u64)));
            }
            let mut start = 0;
            // Of what the game sends all the time, one a frame is enough to remember.
            let sampled = memory.frame as usize % sent.count;
            for nth in 0..sent.count {
                let (kind, end) = watcher.event(sent.index, sent.bytes, start);
                if memory.count(kind, 1) {
                    kinds.push(kind);
                }
                if knowledge.donors.is_useful[kind] && (nth == sampled || !knowledge.habits.is_background(kind)) {
                    memory.remember(kind, &sent.bytes[start..end]);
                }
                start = end;
            }
        })?;
        for &kind in &*kinds {
            let of_kind = memory.of(kind);
            watcher.measure(kind, Measure::Burst, of_kind.burst);
            watcher.measure(kind, Measure::Tally, of_kind.tally);
            watcher.measure(kind, Measure::Streak, of_kind.streak);
        }
        Ok(())
    }

    /// If the last tick sent something new, returns how much that says for its input.
    fn keep_if_new(&mut self, seat: &mut Seat) -> Result<Option<f32>, Stop> {
        let (known, mut signs, mut promise) = (&self.knowledge.known, Vec::new(), None::<f32>);
        let mut is_new_kind = false;
        for sign in self.watcher.fresh.drain(..) {
            if sign.aspect == Aspect::Seen && !known.seen[sign.gauge] {
                self.run.seen.push(sign.gauge);
            }
            match known.goals.get(&sign) {
                Some(&goal) => {
                    self.run.hits.push(goal);
                    signs.extend(known.is_wanted[goal].then_some(sign));
                }
                None if known.would_add(sign) => {
                    signs.push(sign);
                    is_new_kind |= sign.aspect == Aspect::Seen;
                    // Any input that is repeated raises a count.
                    let weight = if known.is_measure(sign) { 0.1 } else { 1.0 };
                    promise = Some(promise.unwrap_or_default().max(weight));
                }
                None => {}
            }
        }
        if is_new_kind {
            seat.check_save()?;
        }
        if !signs.is_empty() {
            self.run.finds.push((self.save(seat)?, signs));
        }
        Ok(promise)
    }

    fn save(&self, seat: &Seat) -> Result<Saved, Stop> {
        let origin = Origin {
            seed: self.run.origin.seed,
            state: State::Taken(seat.snapshot()?),
            source: Source::Branch,
        };
        Ok(Saved { origin, memory: self.memory.clone(), frames: self.frames })
    }

    /// The game ended with the last input that had an effect, or in silence soon after it.
    fn blame_silence(&mut self, gap: usize) {
        if self.player.tries_all() {
            self.run.was_ignored = self.ignored as u64 == self.frames;
            let suspects = self.run.lessons.tries[self.unanswered..].iter_mut().take(2 * gap);
            if !self.run.was_ignored {
                suspects.for_each(|suspect| suspect.score.fatal = 1.0);
            }
        }
    }

    /// A crash that is known hides those behind it.
    fn blame_last_input(&mut self) {
        if let Some(mut drawn) = self.player.drawn.take() {
            drawn.score.fatal = 1.0;
            self.run.lessons.tries.push(drawn);
        }
    }
}
