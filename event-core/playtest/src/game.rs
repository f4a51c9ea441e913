//! The user's game behind a trait, so that the rest of the crate is compiled once, and not for each game.

use std::io::Write;
use std::mem;
use std::panic::Location;

use event_core::inspect::Block;
use event_core::tools::{self, RestorePoint, Sent, Tap};
use event_core::{CodecError, Mismatch, Recorder, RecordingError, Registry, Runner, Simulation};
use fastrand::Rng;

use crate::error::PlaytestError;
use crate::failure::Failure;
use crate::fault::Stop;
use crate::folder::Trace;
use crate::panics::catch;
use crate::play::{Input, Origin, State};
use crate::playtest::Playtest;
use crate::pulse::patiently;
use crate::reading::Reading;
use crate::recording::with_metadata;

/// No report is written from the runner's memory, so a little will do.
const MEMORY: usize = 1 << 20;

type Stored<T = ()> = Result<T, RecordingError>;
type File = Box<dyn Write + Send>;
type Visitor<'a> = &'a mut dyn FnMut(Sent<'_>);

/// What a saved state is restored into. It matters only if the game's `restore` keeps some of its fields.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    NewGame,
    /// The game that was played last, unless that has another seed or has panicked.
    LastGame,
}

/// The methods that look at the game need one that has begun. Any of them may panic as the game does.
pub trait Game {
    /// Returns whether the game may have kept something of an earlier play.
    fn begin(&mut self, origin: &Origin, target: Target) -> Result<bool, Stop>;
    fn allows(&mut self, input: &Input) -> Stored<bool>;
    /// Returns whether the input's type accepted the bytes.
    fn send(&mut self, input: &Input) -> bool;
    fn ask_bot(&mut self, bot: usize, rng: &mut Rng, each: Visitor<'_>) -> Result<(), Stop>;
    fn tick(&mut self) -> Stored;
    /// Records the next frame's inputs, and does not run its tick.
    fn halt(&mut self);
    fn check_invariants(&self);
    fn for_each_sent(&mut self, each: Visitor<'_>) -> Result<(), CodecError>;
    fn read_state(&self, reading: &mut Reading);
    fn senders(&mut self, index: usize) -> Vec<Option<&'static Location<'static>>>;
    /// A transient event has only its name.
    fn describe(&mut self, index: usize, bytes: &[u8]) -> String;
    fn migrate(&mut self, block: &Block<'_>) -> Stored<(usize, Vec<u8>)>;
    fn check_save(&self) -> Stored;
    fn snapshot(&self) -> Stored<RestorePoint>;
    fn first_difference(&self, snapshot: &RestorePoint) -> Stored<Option<Mismatch>>;
    /// The state with its hash maps in their own order, which a save does not show.
    fn unsorted_state(&self) -> Vec<u8>;
    fn record_to(&mut self, file: File, origin: &Origin, failure: Option<&Failure>) -> Stored;
    fn finish(&mut self) -> Stored;
    /// Records a play of no frames without beginning it, for a game that may fail as it is made or restored.
    fn record_start(&mut self, file: File, origin: &Origin, failure: Option<&Failure>) -> Stored;
}

pub struct RunnerGame<S: Simulation> {
    playtest: Playtest<S>,
    tap: Tap<S::Events>,
    /// It is kept from play to play, since a new one traces the schema.
    runner: Option<Runner<S>>,
    /// The seed that the runner's game was made with. It is `None` after a panic, which may have left the
    /// game half changed.
    seed: Option<u64>,
    /// With the default `restore`, a saved state never needs a new game.
    restores_by_default: bool,
    /// The game that was played last, while the runner holds a state that was not restored.
    set_aside: Option<S>,
    /// Where a bot sends, and where a rule reads.
    scratch: Box<S::Events>,
    trace: Option<Trace>,
}

const NOT_BEGUN: &str = "a play starts with `begin`";

impl<S: Simulation> RunnerGame<S> {
    pub fn new(playtest: Playtest<S>, trace: Option<Trace>) -> Self {
        let tap = Tap::new().expect("the schema was traced as the playtest began");
        let (runner, seed, restores_by_default, set_aside, scratch) = Default::default();
        Self { playtest, tap, runner, seed, restores_by_default, set_aside, scratch, trace }
    }

    fn runner(&self) -> &Runner<S> {
        self.runner.as_ref().expect(NOT_BEGUN)
    }

    fn runner_mut(&mut self) -> &mut Runner<S> {
        self.runner.as_mut().expect(NOT_BEGUN)
    }

    fn start(&mut self, seed: u64) -> Stored {
        let game = (self.playtest.new_game)(seed);
        if let Some(runner) = &mut self.runner {
            return runner.restart(game);
        }
        self.runner = Some(Runner::new(game)?.with_checkpoint_period(u64::MAX).with_memory(MEMORY));
        Ok(())
    }

    fn load(&mut self, state: &State, restore: impl FnOnce(&mut S, S)) -> Stored {
        match state {
            State::New => Ok(()),
            State::Recorded(save) => tools::load_with(self.runner_mut(), save, restore),
            State::Taken(snapshot) => snapshot.resume_with(self.runner_mut(), restore),
        }
    }
}

impl<S: Simulation> Game for RunnerGame<S> {
    fn begin(&mut self, origin: &Origin, target: Target) -> Result<bool, Stop> {
        let (_patience, seed) = (patiently(), origin.seed);
        let is_new = matches!(origin.state, State::New);
        self.runner.iter_mut().for_each(tools::abandon);
        // The game may abort as it is made or restored, so the trace gets the start before that.
        if let Some(trace) = self.trace.as_mut().filter(|_| is_new || !self.restores_by_default) {
            trace.emptied().and_then(|file| self.record_start(file, origin, None))?;
        }
        let is_reused = self.seed.take() == Some(seed) && target == Target::LastGame && !is_new;
        let must_start = is_new || self.runner.is_none();
        if must_start {
            self.start(seed).map_err(PlaytestError::from)?;
        }
        let (mut by_default, last_game) = (self.restores_by_default, self.set_aside.take());
        let needs_game = !must_start && !is_reused && !by_default;
        let new_game = needs_game.then(|| (self.playtest.new_game)(seed));
        self.load(&origin.state, |game, saved| {
            new_game.or(last_game).into_iter().for_each(|target| *game = target);
            by_default = tools::restores_by_default(game, saved);
        })?;
        (self.seed, self.restores_by_default) = (Some(seed), by_default);
        if let Some(trace) = &mut self.trace {
            trace.emptied().and_then(|file| self.record_to(file, origin, None))?;
        }
        Ok(is_reused && !by_default)
    }

    fn allows(&mut self, input: &Input) -> Stored<bool> {
        if let Some(trace) = &mut self.trace {
            trace.note_question(self.tap.types()[input.index].name, input)?;
        }
        self.scratch.clear();
        let is_accepted = accepts(&mut self.tap, input, &mut self.scratch);
        self.scratch.swap_buffers();
        let game = self.runner.as_ref().expect(NOT_BEGUN).state();
        Ok(is_accepted && self.playtest.rules.iter().all(|rule| rule(game, &mut self.scratch)))
    }

    fn send(&mut self, input: &Input) -> bool {
        accepts(&mut self.tap, input, self.runner.as_mut().expect(NOT_BEGUN).inputs())
    }

    fn ask_bot(&mut self, bot: usize, rng: &mut Rng, each: Visitor<'_>) -> Result<(), Stop> {
        self.scratch.clear();
        let (runner, bot) = (self.runner.as_ref().expect(NOT_BEGUN), &self.playtest.bots[bot]);
        let outcome = catch(|| bot(runner.state(), runner.events(), &mut self.scratch, rng));
        let error = |panic| PlaytestError::HelperPanicked { helper: "a bot", panic };
        outcome.map_err(|panic| error(panic.to_string()))?;
        Ok(self.tap.for_each_sent(&self.scratch, each)?)
    }

    fn tick(&mut self) -> Stored {
        let seed = self.seed.take();
        self.runner_mut().step().map(|()| self.seed = seed)
    }

    fn halt(&mut self) {
        tools::record_inputs_and_halt(self.runner_mut());
    }

    fn check_invariants(&self) {
        let runner = self.runner();
        self.playtest.invariants.iter().for_each(|check| check(runner.state(), runner.events()));
    }

    fn for_each_sent(&mut self, each: Visitor<'_>) -> Result<(), CodecError> {
        self.tap.for_each_sent(self.runner.as_ref().expect(NOT_BEGUN).events(), each)
    }

    fn read_state(&self, reading: &mut Reading) {
        reading.read_state(self.runner().state());
    }

    fn senders(&mut self, index: usize) -> Vec<Option<&'static Location<'static>>> {
        self.tap.senders(index, self.runner.as_ref().expect(NOT_BEGUN).events())
    }

    fn describe(&mut self, index: usize, bytes: &[u8]) -> String {
        let text = catch(|| self.tap.describe(index, bytes).ok()).ok().flatten();
        text.unwrap_or_else(|| self.tap.types()[index].name.to_owned())
    }

    fn migrate(&mut self, block: &Block<'_>) -> Stored<(usize, Vec<u8>)> {
        self.tap.migrate(block)
    }

    fn check_save(&self) -> Stored {
        self.runner().save().map(drop)
    }

    fn snapshot(&self) -> Stored<RestorePoint> {
        RestorePoint::of(self.runner())
    }

    fn first_difference(&self, snapshot: &RestorePoint) -> Stored<Option<Mismatch>> {
        snapshot.first_difference(self.runner())
    }

    fn unsorted_state(&self) -> Vec<u8> {
        rmp_serde::to_vec(self.runner().state()).unwrap_or_default()
    }

    fn record_to(&mut self, file: File, origin: &Origin, failure: Option<&Failure>) -> Stored {
        with_metadata(origin, failure, |metadata| self.runner_mut().record_to(file, metadata))
    }

    fn finish(&mut self) -> Stored {
        self.runner.as_mut().map_or(Ok(()), Runner::finish)
    }

    fn record_start(&mut self, file: File, origin: &Origin, failure: Option<&Failure>) -> Stored {
        let _patience = patiently();
        if matches!(origin.state, State::New) {
            let create = |it: &[(&str, &str)]| Recorder::<S::Events, _>::seekable(file, it);
            return with_metadata(origin, failure, create)?.finish().map(drop);
        }
        if self.runner.is_none() {
            self.start(origin.seed)?;
        }
        let mut own_game = None;
        self.load(&origin.state, |game, saved| own_game = Some(mem::replace(game, saved)))?;
        self.set_aside = own_game;
        self.record_to(file, origin, failure).map(|()| tools::abandon(self.runner_mut()))
    }
}

/// A type whose `Deserialize` panics on a value has refused it, since no recording could hold that.
fn accepts<R: Registry>(tap: &mut Tap<R>, input: &Input, events: &mut R) -> bool {
    matches!(catch(|| tap.send(input.index, &input.bytes, events)), Ok(Ok(())))
}
