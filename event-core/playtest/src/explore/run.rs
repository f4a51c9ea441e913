//! One run: from a state, some frames of play, with a snapshot after each that sent something new.

use std::sync::Arc;

use super::habits::Lessons;
use super::job::{FRAMES_AFTER_A_DRILL, Job, Knowledge, Plan};
use super::memory::Memory;
use super::player::Player;
use super::signs::{Aspect, Sign};
use super::watcher::Watcher;
use crate::error::PlaytestError;
use crate::fault::{Fault, Stop};
use crate::play::{Input, Origin, Play, Source, State};
use crate::seat::Seat;

/// A wait ends if the state after this many frames is the state after twice as many.
const STILL_AFTER: u64 = 8;
/// How many states of each recording are played on from, whatever they sent.
const LANDMARKS: u64 = 8;
/// One run in so many ends with a real save, which is dear, for a state that no event tells of.
const RUNS_FOR_A_SAVE: u64 = 16;
/// Past this many bytes of snapshots, a run keeps only those of new types and variants.
const MAX_BYTES: usize = 128 << 20;
/// A find keeps a run going for up to this many more frames.
const EXTENSION: u64 = 32;

pub struct Run {
    /// The job's, with the snapshot of a new game.
    pub origin: Origin,
    pub play: Play,
    pub fault: Option<Fault>,
    pub finds: Vec<Find>,
    /// The goals that it passed.
    pub hits: Vec<usize>,
    /// The sites of the types and the variants that had not been seen.
    pub seen: Vec<usize>,
    pub lessons: Lessons,
    /// Whether its wait changed nothing, as in a game of turns.
    pub is_still: bool,
    /// Whether the game reacted to none of several inputs.
    pub was_ignored: bool,
}

/// The state after a tick that had signs which are new, or could use another state.
pub struct Find {
    pub signs: Vec<Sign>,
    pub origin: Origin,
    pub memory: Memory,
    pub frames: u64,
    /// The cue before that tick, and its input if it had just one.
    pub answer: Option<(u64, Input)>,
}

impl Run {
    pub fn of(seat: &mut Seat, knowledge: &Knowledge, job: &Job) -> Result<Self, PlaytestError> {
        let engine = Arc::clone(&seat.engine);
        let run = Self {
            origin: job.start.origin.clone(),
            play: Play::default(),
            fault: None,
            finds: Vec::new(),
            hits: Vec::with_capacity(128),
            seen: Vec::new(),
            lessons: Lessons::default(),
            is_still: false,
            was_ignored: false,
        };
        let mut running = Running {
            run,
            knowledge,
            watcher: Watcher::new(&engine.shapes, knowledge),
            player: Player::new(knowledge, job.seed),
            memory: job.start.memory.clone(),
            frames: 0,
            bytes: 0,
            ignored: 0,
        };
        let fault = seat.attempt(|seat| {
            running.play(seat, job)?;
            if job.seed.is_multiple_of(RUNS_FOR_A_SAVE) { seat.check_save() } else { Ok(()) }
        })?;
        let Running { mut run, mut player, watcher, .. } = running;
        // A crash that is known hides those behind it.
        if let Some(mut drawn) = player.drawn.take().filter(|_| fault.is_some()) {
            drawn.score.fatal = 1.0;
            run.lessons.tries.push(drawn);
        }
        run.lessons.probed = player.into_probed();
        Ok(Self { play: seat.take_play(), fault, seen: watcher.newly_seen, ..run })
    }
}

/// What one tick's signs come to.
#[derive(Default)]
struct News {
    is_new: bool,
    /// Whether a number was the highest or the lowest of this run. Such a run is getting somewhere.
    goes_further: bool,
    /// From 0, to 1 if they have what no run had. Counts are left out, since any input that is repeated raises one.
    rarity: f32,
}

struct Running<'a> {
    run: Run,
    knowledge: &'a Knowledge,
    watcher: Watcher<'a>,
    player: Player<'a>,
    memory: Memory,
    frames: u64,
    /// Those of its snapshots.
    bytes: usize,
    /// How many frames in a row had inputs and no effect.
    ignored: usize,
}

impl Running<'_> {
    fn play(&mut self, seat: &mut Seat, job: &Job) -> Result<(), Stop> {
        seat.begin(&job.start.origin)?;
        if matches!(self.run.origin.state, State::New) {
            self.run.origin.state = State::Taken(seat.snapshot()?);
            self.watcher.look(seat, &mut self.memory, false)?;
            self.keep_if_new(seat, None)?;
        }
        match job.plan {
            Plan::Play(patience) => return self.play_on(seat, patience, job.limit),
            Plan::Follow(ref play) => return self.follow(seat, play),
            Plan::Wait(frames) => self.wait(seat, frames.min(job.limit))?,
            Plan::Hold(action, frames) => {
                self.player.hold(action, frames);
                while self.frames < frames.min(job.limit) {
                    self.player.send_frame(seat, &self.memory, frames)?;
                    self.frame(seat)?;
                }
            }
        }
        self.ignored = 0;
        self.play_on(seat, FRAMES_AFTER_A_DRILL, job.limit)
    }

    fn wait(&mut self, seat: &mut Seat, frames: u64) -> Result<(), Stop> {
        let mut earlier = None;
        while self.frames < frames && !self.run.is_still {
            self.frame(seat)?;
            if [STILL_AFTER, 2 * STILL_AFTER].contains(&self.frames) {
                let now = seat.snapshot()?;
                self.run.is_still = earlier.replace(now.clone()) == Some(now);
            }
        }
        Ok(())
    }

    fn follow(&mut self, seat: &mut Seat, play: &Play) -> Result<(), Stop> {
        if play.frames == 0 {
            self.watcher.fresh.push(Sign::landmark(&mut self.player.rng));
            self.keep_if_new(seat, None)?;
        }
        for (left, steps) in (0..play.frames).rev().zip(play.by_frame()) {
            seat.send_all(steps);
            self.player.sent.extend(steps.iter().map(|step| step.input.clone()));
            if left % play.frames.div_ceil(LANDMARKS) == 0 {
                self.watcher.fresh.push(Sign::landmark(&mut self.player.rng));
            }
            self.frame(seat)?;
        }
        Ok(())
    }

    fn play_on(&mut self, seat: &mut Seat, patience: u64, limit: u64) -> Result<(), Stop> {
        let gap = self.knowledge.habits.usual_gap();
        // A game may count in silence, so some runs go on whatever it sends.
        let is_stubborn = self.player.rng.u8(..6) == 0;
        let mut end = self.frames + patience;
        while self.frames < end.min(limit) {
            self.player.send_frame(seat, &self.memory, patience)?;
            let news = self.frame(seat)?;
            end += u64::from(news.goes_further) * 2;
            if news.is_new {
                let lap =
                    if news.rarity == 1.0 { self.player.repeat_last_lap(&self.memory) } else { 0 };
                end = end.max(self.frames + lap.max(patience.min(EXTENSION)));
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

    /// The game ended with the last input that had an effect, or in silence soon after it.
    fn blame_silence(&mut self, gap: usize) {
        if self.player.tries_all() {
            self.run.was_ignored = !self.run.lessons.has_had_an_effect();
            if !self.run.was_ignored {
                self.run.lessons.blame(2 * gap);
            }
        }
    }

    /// Runs a frame with the inputs that were sent.
    fn frame(&mut self, seat: &mut Seat) -> Result<News, Stop> {
        let last_kind = self.player.sent.iter().map(|input| self.watcher.input(input)).last();
        (self.frames, self.memory.frame) = (self.frames + 1, self.memory.frame + 1);
        seat.tick()?;
        let cue = self.watcher.look(seat, &mut self.memory, self.player.rng.u8(..8) > 0)?;
        self.run.lessons.traffic.count(&self.watcher.kinds, last_kind.is_some());

        // Of several inputs, there is no telling which had the effect.
        let (drawn, answer) = match (self.player.drawn.take(), &self.player.sent[..]) {
            (drawn, [input]) => (drawn, Some((self.memory.cue, input.clone()))),
            _ => (None, None),
        };
        if let (Some(kind), Some(cue)) = (last_kind, cue) {
            (self.memory.context, self.memory.cue) = (kind + 1, cue);
            if let Some((_, input)) =
                answer.as_ref().filter(|_| self.knowledge.donors.is_useful[kind])
            {
                self.memory.remember(kind, &input.bytes);
            }
            self.player.sent.drain(..).for_each(|input| self.memory.remember_input(kind, input));
        }
        self.player.sent.clear();
        let news = self.keep_if_new(seat, answer)?;
        if last_kind.is_some() {
            let has_effect = cue.is_some() || news.is_new;
            self.ignored =
                if has_effect { 0 } else { self.ignored + usize::from(!self.player.is_probing()) };
            self.run.lessons.add(drawn, has_effect, news.rarity);
        }
        Ok(news)
    }

    fn keep_if_new(&mut self, seat: &mut Seat, answer: Option<(u64, Input)>) -> Result<News, Stop> {
        let (known, mut signs, mut news) = (&self.knowledge.known, Vec::new(), News::default());
        let mut is_new_kind = false;
        for sign in self.watcher.fresh.drain(..) {
            let hits = match known.goals.get(&sign) {
                Some(&goal) => {
                    self.run.hits.push(goal);
                    signs.extend(known.is_wanted[goal].then_some(sign));
                    known.hits[goal] + 1
                }
                None if known.would_add(sign) => {
                    signs.push(sign);
                    (news.is_new, is_new_kind) = (true, is_new_kind || sign.aspect == Aspect::Seen);
                    0
                }
                None => continue,
            };
            news.goes_further |= known.is_record(sign);
            if !known.is_count(sign) {
                news.rarity = news.rarity.max(1.0 / (1 + hits) as f32);
            }
        }
        if is_new_kind {
            seat.check_save()?;
        }
        if is_new_kind || !signs.is_empty() && self.bytes < MAX_BYTES {
            let snapshot = seat.snapshot()?;
            self.bytes += snapshot.bytes();
            let state = State::Taken(snapshot);
            let origin = Origin { seed: self.run.origin.seed, state, source: Source::Branch };
            self.run.finds.push(Find {
                signs,
                origin,
                memory: self.memory.clone(),
                frames: self.frames,
                answer,
            });
        }
        Ok(news)
    }
}
