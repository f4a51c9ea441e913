//! The user's game behind a trait, so that the rest of the crate is compiled once, and not for each game.

use std::cell::Cell;
use std::io::Write;
use std::panic::{self, Location};
use std::rc::Rc;
use std::sync::Arc;

use event_core::tools::{Sent, Snapshot, Tap, pause_reports};
use event_core::{CodecError, Mismatch, Recorder, RecordingError, Registry, Runner, Simulation};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::error::PlaytestError;
use crate::fault::Stop;
use crate::panics::catch;
use crate::play::{Input, Origin, State};

/// No report is written from the runner's memory, so a little will do.
const MEMORY: usize = 1 << 20;

type Events<S> = <S as Simulation>::Events;
type Invariant<S> = dyn Fn(&S, &Events<S>) + Send + Sync;
type Bot<S> = dyn Fn(&S, &Events<S>, &mut Events<S>, &mut Rng) + Send + Sync;
/// It is given a registry in which one input is readable.
type Rule<S> = dyn Fn(&S, &mut Events<S>) -> bool + Send + Sync;

/// The user's closures.
pub struct Closures<S: Simulation> {
    pub new_game: Arc<dyn Fn(u64) -> S + Send + Sync>,
    pub invariants: Vec<Arc<Invariant<S>>>,
    pub bots: Vec<Arc<Bot<S>>>,
    pub rules: Vec<Arc<Rule<S>>>,
}

impl<S: Simulation> Clone for Closures<S> {
    fn clone(&self) -> Self {
        Self {
            new_game: Arc::clone(&self.new_game),
            invariants: self.invariants.clone(),
            bots: self.bots.clone(),
            rules: self.rules.clone(),
        }
    }
}

/// All but `begin`, `describe` and `empty_recording` need a game that has begun. Any of them may panic as the game does.
pub trait Game {
    fn begin(&mut self, origin: &Origin) -> Result<(), Stop>;
    /// Outside of `begin`, it takes the state as it is. That is for a game whose `restore` fails.
    fn load(&mut self, state: &State) -> Result<(), RecordingError>;
    fn allows(&mut self, input: &Input) -> Result<bool, PlaytestError>;
    /// Returns whether the input's type accepted the bytes.
    fn send(&mut self, input: &Input) -> bool;
    fn ask_bot(
        &mut self,
        bot: usize,
        rng: &mut Rng,
        each: &mut dyn FnMut(Sent<'_>),
    ) -> Result<(), Stop>;
    fn tick(&mut self) -> Result<(), RecordingError>;
    /// Records the next frame's inputs, and unwinds before its tick.
    fn halt(&mut self);
    fn check_invariants(&self);
    fn for_each_sent(&mut self, each: &mut dyn FnMut(Sent<'_>)) -> Result<(), CodecError>;
    fn senders(&mut self, index: usize) -> Vec<Option<&'static Location<'static>>>;
    fn describe(&self, index: usize, bytes: &[u8]) -> Option<String>;
    fn check_save(&self) -> Result<(), RecordingError>;
    fn snapshot(&self) -> Result<Snapshot, RecordingError>;
    fn first_difference(&self, snapshot: &Snapshot) -> Result<Option<Mismatch>, RecordingError>;
    /// The state with its hash maps in their own order, which a save does not show.
    fn unsorted_state(&self) -> Vec<u8>;
    fn record_to(
        &mut self,
        file: Box<dyn Write + Send>,
        metadata: &[(&str, &str)],
    ) -> Result<(), RecordingError>;
    fn finish(&mut self) -> Result<(), RecordingError>;
    /// A recording with no state and no frame, which stands for a new game.
    fn empty_recording(&self, metadata: &[(&str, &str)]) -> Result<Vec<u8>, RecordingError>;
}

/// The game as its runner sees it. It is stored as the game alone.
#[derive(Serialize, Deserialize)]
#[serde(transparent, bound = "")]
struct Subject<S: Simulation> {
    game: S,
    #[serde(skip)]
    cue: Rc<Cue<S>>,
}

/// The way to a state that its runner lends only as `&`.
struct Cue<S> {
    /// What the next load restores into, so that no `serde(skip)` field outlives a play.
    fresh: Cell<Option<S>>,
    halts: Cell<bool>,
}

impl<S> Default for Cue<S> {
    fn default() -> Self {
        Self { fresh: Cell::new(None), halts: Cell::new(false) }
    }
}

impl<S: Simulation> Simulation for Subject<S> {
    type Events = S::Events;

    const REMOVED_FIELDS: &[&str] = S::REMOVED_FIELDS;

    fn tick(&mut self, events: &mut S::Events) {
        if self.cue.halts.take() {
            panic::resume_unwind(Box::new(()));
        }
        self.game.tick(events);
    }

    fn start(&mut self, events: &mut S::Events) {
        self.game.start(events);
    }

    fn restore(&mut self, saved: Self) {
        match self.cue.fresh.take() {
            Some(fresh) => {
                self.game = fresh;
                self.game.restore(saved.game);
            }
            None => self.game = saved.game,
        }
    }
}

pub struct RunnerGame<S: Simulation> {
    closures: Closures<S>,
    tap: Tap<S::Events>,
    /// It is kept from play to play, since a new one traces the schema.
    runner: Option<Runner<Subject<S>>>,
    cue: Rc<Cue<S>>,
    /// Where a bot sends, and where a rule reads.
    scratch: Box<S::Events>,
}

const NOT_BEGUN: &str = "a play starts with `begin`";

impl<S: Simulation> RunnerGame<S> {
    pub fn new(closures: Closures<S>) -> Result<Self, PlaytestError> {
        Ok(Self {
            closures,
            tap: Tap::new()?,
            runner: None,
            cue: Rc::default(),
            scratch: Box::default(),
        })
    }

    fn runner(&self) -> &Runner<Subject<S>> {
        self.runner.as_ref().expect(NOT_BEGUN)
    }

    fn runner_mut(&mut self) -> &mut Runner<Subject<S>> {
        self.runner.as_mut().expect(NOT_BEGUN)
    }

    fn start(&mut self, seed: u64) -> Result<(), RecordingError> {
        let subject = Subject { game: (self.closures.new_game)(seed), cue: Rc::clone(&self.cue) };
        if let Some(runner) = &mut self.runner {
            return runner.restart(subject);
        }
        self.runner =
            Some(Runner::new(subject)?.with_checkpoint_period(u64::MAX).with_memory(MEMORY));
        Ok(())
    }
}

impl<S: Simulation> Game for RunnerGame<S> {
    fn begin(&mut self, origin: &Origin) -> Result<(), Stop> {
        let is_new = matches!(origin.state, State::New);
        if is_new || self.runner.is_none() {
            self.start(origin.seed).map_err(PlaytestError::from)?;
        }
        self.cue.fresh.set((!is_new).then(|| (self.closures.new_game)(origin.seed)));
        Ok(self.load(&origin.state)?)
    }

    fn load(&mut self, state: &State) -> Result<(), RecordingError> {
        match state {
            State::New => Ok(()),
            State::Recorded(save) => self.runner_mut().load(save),
            State::Taken(snapshot) => {
                snapshot.resume(self.runner_mut()).map(|()| pause_reports(self.runner_mut()))
            }
        }
    }

    fn allows(&mut self, input: &Input) -> Result<bool, PlaytestError> {
        if self.closures.rules.is_empty() {
            return Ok(true);
        }
        self.scratch.clear();
        if !accepts(&mut self.tap, input, &mut self.scratch) {
            return Ok(false);
        }
        self.scratch.swap_buffers();
        let game = &self.runner.as_ref().expect(NOT_BEGUN).state().game;
        catch(|| self.closures.rules.iter().all(|rule| rule(game, &mut self.scratch))).map_err(
            |panic| PlaytestError::HelperPanicked { helper: "a rule", panic: panic.to_string() },
        )
    }

    fn send(&mut self, input: &Input) -> bool {
        accepts(&mut self.tap, input, self.runner.as_mut().expect(NOT_BEGUN).inputs())
    }

    fn ask_bot(
        &mut self,
        bot: usize,
        rng: &mut Rng,
        each: &mut dyn FnMut(Sent<'_>),
    ) -> Result<(), Stop> {
        self.scratch.clear();
        let runner = self.runner.as_ref().expect(NOT_BEGUN);
        catch(|| {
            self.closures.bots[bot](&runner.state().game, runner.events(), &mut self.scratch, rng);
        })
        .map_err(|panic| PlaytestError::HelperPanicked {
            helper: "a bot",
            panic: panic.to_string(),
        })?;
        Ok(self.tap.for_each_sent(&self.scratch, each)?)
    }

    fn tick(&mut self) -> Result<(), RecordingError> {
        self.runner_mut().step()
    }

    fn halt(&mut self) {
        self.cue.halts.set(true);
        drop(self.tick());
    }

    fn check_invariants(&self) {
        let runner = self.runner();
        self.closures
            .invariants
            .iter()
            .for_each(|check| check(&runner.state().game, runner.events()));
    }

    fn for_each_sent(&mut self, each: &mut dyn FnMut(Sent<'_>)) -> Result<(), CodecError> {
        self.tap.for_each_sent(self.runner.as_ref().expect(NOT_BEGUN).events(), each)
    }

    fn senders(&mut self, index: usize) -> Vec<Option<&'static Location<'static>>> {
        self.tap.senders(index, self.runner.as_ref().expect(NOT_BEGUN).events())
    }

    fn describe(&self, index: usize, bytes: &[u8]) -> Option<String> {
        self.tap.describe(index, bytes).ok()
    }

    fn check_save(&self) -> Result<(), RecordingError> {
        self.runner().save().map(drop)
    }

    fn snapshot(&self) -> Result<Snapshot, RecordingError> {
        Snapshot::of(self.runner())
    }

    fn first_difference(&self, snapshot: &Snapshot) -> Result<Option<Mismatch>, RecordingError> {
        snapshot.first_difference(self.runner())
    }

    fn unsorted_state(&self) -> Vec<u8> {
        rmp_serde::to_vec(self.runner().state()).unwrap_or_default()
    }

    fn record_to(
        &mut self,
        file: Box<dyn Write + Send>,
        metadata: &[(&str, &str)],
    ) -> Result<(), RecordingError> {
        self.runner_mut().record_to(file, metadata)
    }

    fn finish(&mut self) -> Result<(), RecordingError> {
        self.runner_mut().finish()
    }

    fn empty_recording(&self, metadata: &[(&str, &str)]) -> Result<Vec<u8>, RecordingError> {
        Recorder::<S::Events, _>::seekable(Vec::new(), metadata)?.finish()
    }
}

/// A type whose `Deserialize` panics on a value has refused it, since no recording could hold that.
fn accepts<R: Registry>(tap: &mut Tap<R>, input: &Input, events: &mut R) -> bool {
    matches!(catch(|| tap.send(input.index, &input.bytes, events)), Ok(Ok(())))
}
