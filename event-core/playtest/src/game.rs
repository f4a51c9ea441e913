//! Hides the user's game behind a trait object, so that the rest of this crate is compiled only once, and
//! not again for each type of game.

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
use crate::folder::PlayTrace;
use crate::panics::catch;
use crate::play::{EncodedInput, PlayOrigin, StartState};
use crate::playtest::Playtest;
use crate::pulse::begin_slow_task;
use crate::reading::GameReading;
use crate::recording::with_metadata;

/// How many bytes of recent frames the runner keeps for crash reports. A playtest never writes such a
/// report, so this can be small.
const MEMORY: usize = 1 << 20;

type RecordingResult<T = ()> = Result<T, RecordingError>;
type BoxedWriter = Box<dyn Write + Send>;
type Visitor<'a> = &'a mut dyn FnMut(Sent<'_>);

/// Which game a stored state is restored into. The choice matters only if the game overrides `restore` to
/// keep some of its own fields.
#[derive(Clone, Copy, PartialEq)]
pub enum RestoreTarget {
    /// A game that the closure of `Playtest::new` has just made.
    NewGame,
    /// The game that was played last, which saves making a new one. A new game is used anyway if the last
    /// one had another seed, or has panicked.
    LastGame,
}

/// The user's game, with its types erased. Events are passed as a type's index and bytes.
///
/// Call `begin` before any method that reads or runs the game. Any method may panic, since they run the
/// user's code.
pub trait ErasedGame {
    /// Puts the game in the state `origin`, ready for a play. Returns whether the game may still hold data
    /// from an earlier play, which happens if it was reused and has its own `restore`.
    fn begin(&mut self, origin: &PlayOrigin, target: RestoreTarget) -> Result<bool, Stop>;
    /// Returns whether the input's bytes deserialize as its type, and all rules of `Playtest::allow` accept
    /// the input.
    fn allows(&mut self, input: &EncodedInput) -> RecordingResult<bool>;
    /// Sends an input for the next frame. Returns `false` if the `Deserialize` of the input's type rejects
    /// the bytes.
    fn send(&mut self, input: &EncodedInput) -> bool;
    /// Runs the bot with the index `bot`, and passes the inputs that it chose to `each`. They are not sent
    /// to the game.
    fn ask_bot(&mut self, bot: usize, rng: &mut Rng, each: Visitor<'_>) -> Result<(), Stop>;
    fn tick(&mut self) -> RecordingResult;
    /// Records the next frame's inputs without running its tick. The recording then looks like that of a
    /// game which died in that tick.
    fn halt(&mut self);
    fn check_invariants(&self);
    /// Calls `each` with the events that the last tick sent, one type at a time. The order of a hash table
    /// does not show in their bytes, so it cannot steer the search.
    fn for_each_sent(&mut self, each: Visitor<'_>) -> Result<(), CodecError>;
    /// Like `for_each_sent`, but nothing is sorted that would change a value, so the events can be shown.
    fn for_each_sent_as_stored(&mut self, each: Visitor<'_>) -> Result<(), CodecError>;
    fn read_state(&self, reading: &mut GameReading);
    /// Returns the source location that sent each of the last tick's events of the type `index`. All are
    /// `None` without event-core's feature `trace`.
    fn senders(&mut self, index: usize) -> Vec<Option<&'static Location<'static>>>;
    /// Formats one event as text. For a transient event, or one that cannot be decoded, returns only the
    /// name of its type.
    fn describe(&mut self, index: usize, bytes: &[u8]) -> String;
    /// Converts a block from a recording to this build's version of its event. Returns the index of the
    /// type, and the bytes of the events.
    fn migrate(&mut self, block: &Block<'_>) -> RecordingResult<(usize, Vec<u8>)>;
    /// Makes a real save and discards it, to check that the game can be saved and read back.
    fn check_save(&self) -> RecordingResult;
    fn restore_point(&self) -> RecordingResult<RestorePoint>;
    /// Compares the game with a restore point, and returns the first value that differs.
    fn first_difference(&self, restore_point: &RestorePoint) -> RecordingResult<Option<Mismatch>>;
    /// Serializes the state with each hash map in its iteration order. A save does not reveal that order.
    fn unsorted_state(&self) -> Vec<u8>;
    /// Starts recording the play to `file`. The recording's metadata describes `origin` and `failure`.
    fn record_to(
        &mut self,
        file: BoxedWriter,
        origin: &PlayOrigin,
        failure: Option<&Failure>,
    ) -> RecordingResult;
    /// Ends the recording, if there is one.
    fn finish(&mut self) -> RecordingResult;
    /// Writes a recording that has the starting state and no frames. This needs no call of `begin`, and
    /// does not run the game's `restore`, so it works for a game that fails while it is made or restored.
    fn record_start(
        &mut self,
        file: BoxedWriter,
        origin: &PlayOrigin,
        failure: Option<&Failure>,
    ) -> RecordingResult;
}

/// Implements `ErasedGame` with a `Runner`.
pub struct RunnerGame<S: Simulation> {
    playtest: Playtest<S>,
    tap: Tap<S::Events>,
    /// The runner is reused from play to play, because creating one has to discover the schema again.
    runner: Option<Runner<S>>,
    /// The seed that the runner's current game was made with. It is `None` if that game must not be reused,
    /// because a panic may have left it half changed.
    seed: Option<u64>,
    /// Whether the game is known to use the default `restore`. That replaces the whole game, so there is no
    /// need to make a new game to restore into.
    restores_by_default: bool,
    /// The game that was played last, if `record_start` has taken it out of the runner and put a stored
    /// state in its place. The next `begin` can still restore into it.
    set_aside: Option<S>,
    /// A spare registry. Bots send their inputs to it, and rules read the input to be checked from it.
    scratch: Box<S::Events>,
    /// With `keep_in`, the files that each play is written to as it runs, in case the game aborts.
    trace: Option<PlayTrace>,
}

const NOT_BEGUN: &str = "a play starts with `begin`";

impl<S: Simulation> RunnerGame<S> {
    pub fn new(playtest: Playtest<S>, trace: Option<PlayTrace>) -> Self {
        let tap = Tap::new().expect("the schema was traced as the playtest began");
        Self {
            playtest,
            tap,
            runner: None,
            seed: None,
            restores_by_default: false,
            set_aside: None,
            scratch: Box::default(),
            trace,
        }
    }

    fn runner(&self) -> &Runner<S> {
        self.runner.as_ref().expect(NOT_BEGUN)
    }

    fn runner_mut(&mut self) -> &mut Runner<S> {
        self.runner.as_mut().expect(NOT_BEGUN)
    }

    /// Gives the runner a new game from the user's closure, and creates the runner if there is none yet.
    fn start(&mut self, seed: u64) -> RecordingResult {
        let game = (self.playtest.new_game)(seed);
        if let Some(runner) = &mut self.runner {
            return runner.restart(game);
        }
        self.runner = Some(Runner::new(game)?.with_checkpoint_period(u64::MAX).with_memory(MEMORY));
        Ok(())
    }

    fn load(&mut self, state: &StartState, restore: impl FnOnce(&mut S, S)) -> RecordingResult {
        match state {
            StartState::New => Ok(()),
            StartState::Recorded(save) => tools::load_with(self.runner_mut(), save, restore),
            StartState::Taken(restore_point) => {
                restore_point.resume_with(self.runner_mut(), restore)
            }
        }
    }
}

impl<S: Simulation> ErasedGame for RunnerGame<S> {
    fn begin(&mut self, origin: &PlayOrigin, target: RestoreTarget) -> Result<bool, Stop> {
        let _slow_task = begin_slow_task();
        let seed = origin.seed;
        let is_new = matches!(origin.state, StartState::New);
        if let Some(runner) = &mut self.runner {
            tools::abandon(runner);
        }
        // The game may abort the process while it is made or restored, so first write the starting state to
        // the file that records the running play.
        if let Some(trace) = &mut self.trace
            && (is_new || !self.restores_by_default)
        {
            let file = trace.emptied()?;
            self.record_start(file, origin, None)?;
        }
        let is_reused =
            self.seed.take() == Some(seed) && target == RestoreTarget::LastGame && !is_new;
        let must_start = is_new || self.runner.is_none();
        if must_start {
            self.start(seed).map_err(PlaytestError::from)?;
        }
        let mut by_default = self.restores_by_default;
        let last_game = self.set_aside.take();
        let needs_game = !must_start && !is_reused && !by_default;
        let new_game = needs_game.then(|| (self.playtest.new_game)(seed));
        self.load(&origin.state, |game, saved| {
            if let Some(target) = new_game.or(last_game) {
                *game = target;
            }
            by_default = tools::restores_by_default(game, saved);
        })?;
        self.seed = Some(seed);
        self.restores_by_default = by_default;
        if let Some(trace) = &mut self.trace {
            let file = trace.emptied()?;
            self.record_to(file, origin, None)?;
        }
        Ok(is_reused && !by_default)
    }

    fn allows(&mut self, input: &EncodedInput) -> RecordingResult<bool> {
        if let Some(trace) = &mut self.trace {
            trace.note_question(self.tap.types()[input.index].name, input)?;
        }
        self.scratch.clear();
        let is_accepted = accepts(&mut self.tap, input, &mut self.scratch);
        self.scratch.swap_buffers();
        let game = self.runner.as_ref().expect(NOT_BEGUN).state();
        Ok(is_accepted && self.playtest.rules.iter().all(|rule| rule(game, &mut self.scratch)))
    }

    fn send(&mut self, input: &EncodedInput) -> bool {
        accepts(&mut self.tap, input, self.runner.as_mut().expect(NOT_BEGUN).inputs())
    }

    fn ask_bot(&mut self, bot: usize, rng: &mut Rng, each: Visitor<'_>) -> Result<(), Stop> {
        self.scratch.clear();
        let runner = self.runner.as_ref().expect(NOT_BEGUN);
        let bot = &self.playtest.bots[bot];
        let outcome = catch(|| bot(runner.state(), runner.events(), &mut self.scratch, rng));
        let error = |panic| PlaytestError::HelperPanicked { helper: "a bot", panic };
        outcome.map_err(|panic| error(panic.to_string()))?;
        Ok(self.tap.for_each_sent_as_stored(&self.scratch, each)?)
    }

    fn tick(&mut self) -> RecordingResult {
        let seed = self.seed.take();
        self.runner_mut().step()?;
        self.seed = seed;
        Ok(())
    }

    fn halt(&mut self) {
        tools::record_inputs_and_halt(self.runner_mut());
    }

    fn check_invariants(&self) {
        let runner = self.runner();
        for check in &self.playtest.invariants {
            check(runner.state(), runner.events());
        }
    }

    fn for_each_sent(&mut self, each: Visitor<'_>) -> Result<(), CodecError> {
        self.tap.for_each_sent(self.runner.as_ref().expect(NOT_BEGUN).events(), each)
    }

    fn for_each_sent_as_stored(&mut self, each: Visitor<'_>) -> Result<(), CodecError> {
        self.tap.for_each_sent_as_stored(self.runner.as_ref().expect(NOT_BEGUN).events(), each)
    }

    fn read_state(&self, reading: &mut GameReading) {
        reading.read_state(self.runner().state());
    }

    fn senders(&mut self, index: usize) -> Vec<Option<&'static Location<'static>>> {
        self.tap.senders(index, self.runner.as_ref().expect(NOT_BEGUN).events())
    }

    fn describe(&mut self, index: usize, bytes: &[u8]) -> String {
        let text = catch(|| self.tap.describe(index, bytes).ok()).ok().flatten();
        text.unwrap_or_else(|| self.tap.types()[index].name.to_owned())
    }

    fn migrate(&mut self, block: &Block<'_>) -> RecordingResult<(usize, Vec<u8>)> {
        self.tap.migrate(block)
    }

    fn check_save(&self) -> RecordingResult {
        self.runner().save().map(drop)
    }

    fn restore_point(&self) -> RecordingResult<RestorePoint> {
        RestorePoint::of(self.runner())
    }

    fn first_difference(&self, restore_point: &RestorePoint) -> RecordingResult<Option<Mismatch>> {
        restore_point.first_difference(self.runner())
    }

    fn unsorted_state(&self) -> Vec<u8> {
        rmp_serde::to_vec(self.runner().state()).unwrap_or_default()
    }

    fn record_to(
        &mut self,
        file: BoxedWriter,
        origin: &PlayOrigin,
        failure: Option<&Failure>,
    ) -> RecordingResult {
        with_metadata(origin, failure, |metadata| self.runner_mut().record_to(file, metadata))
    }

    fn finish(&mut self) -> RecordingResult {
        self.runner.as_mut().map_or(Ok(()), Runner::finish)
    }

    fn record_start(
        &mut self,
        file: BoxedWriter,
        origin: &PlayOrigin,
        failure: Option<&Failure>,
    ) -> RecordingResult {
        let _slow_task = begin_slow_task();
        if matches!(origin.state, StartState::New) {
            let create = |it: &[(&str, &str)]| Recorder::<S::Events, _>::seekable(file, it);
            return with_metadata(origin, failure, create)?.finish().map(drop);
        }
        if self.runner.is_none() {
            self.start(origin.seed)?;
        }
        let mut own_game = None;
        self.load(&origin.state, |game, saved| own_game = Some(mem::replace(game, saved)))?;
        self.set_aside = own_game;
        self.record_to(file, origin, failure)?;
        tools::abandon(self.runner_mut());
        Ok(())
    }
}

/// Sends an input to `events`, and returns whether its type accepted the bytes. A panic in the type's
/// `Deserialize` counts as a refusal and not as a failure, since no recording could hold such a value.
fn accepts<R: Registry>(tap: &mut Tap<R>, input: &EncodedInput, events: &mut R) -> bool {
    matches!(catch(|| tap.send(input.index, &input.bytes, events)), Ok(Ok(())))
}
