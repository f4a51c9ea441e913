use std::fmt::{self, Debug, Formatter};
use std::io::Read;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use event_core::tools::{EventType, Tap};
use event_core::{EventOf, Registry, Simulation};
use fastrand::Rng;

use crate::engine::{Engine, Settings};
use crate::error::{PlaytestError, PlaytestResult};
use crate::failure::Failure;
use crate::game::RunnerGame;
use crate::report::Report;
use crate::session::{self, SearchGoal};
use crate::shapes::Shapes;

type Events<S> = <S as Simulation>::Events;
type Invariant<S> = dyn Fn(&S, &Events<S>) + Send + Sync;
type Bot<S> = dyn Fn(&S, &Events<S>, &mut Events<S>, &mut Rng) + Send + Sync;
/// A rule from `Playtest::allow`. Its arguments are the state, and a registry in which only the input to be
/// checked is readable.
type Rule<S> = dyn Fn(&S, &mut Events<S>) -> bool + Send + Sync;

/// Plays a [`Simulation`] automatically to find its failures, and shrinks each failure to a few inputs. The
/// [crate's front page](crate) has an example.
///
/// Each of these counts as a failure:
///
/// - a panic in the game, in an [`invariant`](Self::invariant) or in a rule given to [`allow`](Self::allow)
/// - a tick that takes longer than the [`tick_limit`](Self::tick_limit)
/// - a frame or a state that a `Runner` cannot store
#[must_use]
pub struct Playtest<S: Simulation> {
    pub(crate) new_game: Arc<dyn Fn(u64) -> S + Send + Sync>,
    pub(crate) invariants: Vec<Arc<Invariant<S>>>,
    pub(crate) bots: Vec<Arc<Bot<S>>>,
    pub(crate) rules: Vec<Arc<Rule<S>>>,
    /// The name of each rule's event, and whether that event is marked as an input.
    ruled_events: Vec<(&'static str, bool)>,
    settings: Settings,
    recordings: Vec<Arc<[u8]>>,
    folder: Option<PathBuf>,
}

impl<S: Simulation + 'static> Playtest<S> {
    /// Creates a playtest from a closure that makes a new game from a seed.
    ///
    /// If your game overrides [`restore`](Simulation::restore), it may keep fields of the game that it
    /// restores into. So the playtest restores each state only into a game that was made with the same seed
    /// as that state. It then calls the closure much more often, including once for each attempt during
    /// shrinking. Load slow assets once, outside the closure, and share them.
    pub fn new(new_game: impl Fn(u64) -> S + Send + Sync + 'static) -> Self {
        let settings = Settings {
            seed: 0,
            frames: 100_000,
            threads: thread::available_parallelism().map_or(1, NonZero::get),
            tick_limit: Duration::from_secs(10),
            inputs_per_frame: None,
            shrink_frames: None,
        };
        Self {
            new_game: Arc::new(new_game),
            invariants: Vec::new(),
            bots: Vec::new(),
            rules: Vec::new(),
            ruled_events: Vec::new(),
            settings,
            recordings: Vec::new(),
            folder: None,
        }
    }

    /// Adds a check that runs after each tick. The check should panic if something is wrong, as `assert!`
    /// does, and the playtest reports that panic as a failure.
    pub fn invariant(mut self, check: impl Fn(&S, &S::Events) + Send + Sync + 'static) -> Self {
        self.invariants.push(Arc::new(check));
        self
    }

    /// Sets the seed for all of the playtest's random choices. The default is 0.
    ///
    /// This seed is also passed to the closure of [`new`](Self::new) for the first game, and for any
    /// recording that has no `seed` in its metadata.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Sets how many ticks to spend on searching for failures, in total over all games and threads. The
    /// default is 100,000. Shrinking has a separate budget, [`shrink_frames`](Self::shrink_frames).
    pub fn frames(mut self, frames: u64) -> Self {
        self.settings.frames = frames;
        self
    }

    /// Sets how many ticks to spend on shrinking each failure. The default is 500,000, or 30 times the
    /// number of frames in the failing play if that is more.
    pub fn shrink_frames(mut self, frames: u64) -> Self {
        self.settings.shrink_frames = Some(frames);
        self
    }

    /// Adds a rule that says whether a player may send an input of type `E` in the given state. Pass your
    /// game's own check for legal moves, and the search plays legal moves of every kind. A panic in the
    /// rule counts as a failure of the game.
    ///
    /// The rule also applies to the inputs of bots, to shrinking, and to the replay of a play that the
    /// search made. It does not apply to a recording of a real player, whose inputs are all sent.
    ///
    /// The rule sees the state as it is before the frame, and one input may make the next illegal. So a
    /// frame gets at most one input that has a rule, unless you set
    /// [`inputs_per_frame`](Self::inputs_per_frame).
    ///
    /// The search makes only events that are marked `#[event(input)]`. If `E` is not marked,
    /// [`explore`](Self::explore) returns an error. If the playtest has a bot, a recording or a folder, any
    /// of which may send an `E`, the report has a warning instead.
    pub fn allow<E: EventOf<S::Events>>(
        mut self,
        rule: impl Fn(&S, &E) -> bool + Send + Sync + 'static,
    ) -> Self {
        // The registry can rename an event or mark it as an input, so `E::NAME` would not be enough.
        self.ruled_events.push((E::__LISTING.name, E::__LISTING.input));
        self.rules.push(Arc::new(move |game, inputs| {
            inputs.split().0.read::<E>().iter().all(|input| rule(game, input))
        }));
        self
    }

    /// Limits how many inputs the playtest sends in one frame. Set it to the most that your user interface
    /// can send. A limit of 0 counts as 1.
    ///
    /// By default, a frame gets at most one input that has a rule of [`allow`](Self::allow), and any number
    /// of other inputs. This method replaces that default with a limit on all inputs together.
    ///
    /// Like a rule, a limit that you set also applies to bots, and to the shrinking and the replay of a play
    /// that the search made. The default applies to bots, but takes no input out of a stored play.
    pub fn inputs_per_frame(mut self, most: usize) -> Self {
        self.settings.inputs_per_frame = Some(most.max(1));
        self
    }

    /// Adds a bot: a player that you write, which shares the ticks with the built-in search. The more new
    /// states a bot reaches, the larger its share becomes.
    ///
    /// The bot is called before a frame with the game's state, the game's events, a registry to send its
    /// inputs to, and a random number generator. It must take all its randomness from that generator, or
    /// the same seed will not give the same report.
    pub fn bot(
        mut self,
        bot: impl Fn(&S, &S::Events, &mut S::Events, &mut Rng) + Send + Sync + 'static,
    ) -> Self {
        self.bots.push(Arc::new(bot));
        self
    }

    /// Adds the bytes of a recording of real play. The search first plays the whole recording, and then
    /// explores from states along the way. Playing the recording does not count against
    /// [`frames`](Self::frames).
    ///
    /// A file that is cut off, as when its game was killed, is played as far as it goes. A corrupt file is
    /// an error of [`explore`](Self::explore). If the game could not record a frame, the play goes on from
    /// the next checkpoint, and the report has a warning.
    pub fn start_from(mut self, recording: impl AsRef<[u8]>) -> Self {
        self.recordings.push(recording.as_ref().into());
        self
    }

    /// Keeps the playtest's results between runs in a folder, which is created if it is missing. Give each
    /// playtest a folder of its own.
    ///
    /// Each failure is shrunk and written to the folder, and later runs replay it before they search. They
    /// also replay any recording that you put in the folder yourself, but do not look in subfolders.
    /// [`explore`](Self::explore) also stores the plays that got furthest, and the next run continues from
    /// them. To merge two folders, copy the files of one into the other.
    ///
    /// If the game aborts the process, the play that was running stays in the folder. The next run tries
    /// that play in a child process, which runs your test or your program again up to this playtest. If the
    /// play still aborts, it is reported as a failure, and nothing else is played.
    pub fn keep_in(mut self, folder: impl AsRef<Path>) -> Self {
        self.folder = Some(folder.as_ref().to_owned());
        self
    }

    /// Sets how many games run in parallel. The default is one for each core. The report does not depend on
    /// this number.
    pub fn threads(mut self, threads: usize) -> Self {
        self.settings.threads = threads.max(1);
        self
    }

    /// Sets how long a tick may take before it counts as a hang. The default is 10 seconds.
    ///
    /// A hang is a failure, and ends the playtest. The thread of that tick cannot be stopped, so it keeps
    /// running until the process ends. Making or loading a game may take two minutes, or this limit if it
    /// is longer.
    pub fn tick_limit(mut self, limit: Duration) -> Self {
        self.settings.tick_limit = limit;
        self
    }

    /// Searches for failures by sending the events that are marked `#[event(input)]`, and shrinks each
    /// failure that it finds.
    ///
    /// Unless a rule of [`allow`](Self::allow) refuses it, an input may have any value of its type, except
    /// that generated floats are never NaN or infinite.
    ///
    /// # Errors
    ///
    /// - No event is marked as an input, or no value can be made for one of the inputs.
    /// - The rules of `allow` refuse every input, or a rule is for an event that nothing can send.
    /// - A new game cannot be stored.
    /// - A recording, or the folder of [`keep_in`](Self::keep_in), is corrupt or cannot be read.
    /// - A bot panics.
    pub fn explore(&self) -> Result<Report, PlaytestError> {
        self.run(|engine| session::search(engine, SearchGoal::Failures, &self.recordings))
    }

    /// Checks that the same inputs always give the same game.
    ///
    /// It explores as [`explore`](Self::explore) does, and then repeats as many of those plays as its
    /// budget allows, starting with those that got furthest. Each play is repeated in three ways: in a
    /// second game, with a save and a load before each frame, and by going back to each frame in a game
    /// that has already run past it. The check stops at the first difference, and reports the frame, the
    /// path of the value that differs, and the likely cause.
    ///
    /// Repeating the plays takes five sixths of the [`frames`](Self::frames). The check also pauses once
    /// for a second, to catch a game that reads a clock in whole seconds.
    ///
    /// # Errors
    ///
    /// As for [`explore`](Self::explore).
    pub fn check_determinism(&self) -> Result<Report, PlaytestError> {
        self.run(|engine| session::search(engine, SearchGoal::Differences, &self.recordings))
    }

    /// Shrinks the first failure in a recording. Returns `None` if the recording does not fail in this
    /// build. The file of a [`Failure`] that did not repeat each time is played up to 200 times.
    ///
    /// The shrunk play starts from the recording's first state, if playing from there reaches the failure.
    /// Otherwise it starts from a state that was loaded during the recording, or from the latest checkpoint
    /// that leads to a failure. A checkpoint whose state already breaks an invariant is skipped.
    ///
    /// If the player sent an input that a rule of [`allow`](Self::allow) refuses, that input may stay in
    /// the result. All other inputs in the result pass the rules, and so does every input whose value
    /// shrinking has changed.
    ///
    /// # Errors
    ///
    /// As for [`replay`](Self::replay).
    pub fn shrink(&self, mut recording: impl Read) -> Result<Option<Failure>, PlaytestError> {
        self.run(|engine| session::shrink(engine, &mut recording))
    }

    /// Plays a recording's inputs in this build, and returns the first failure without shrinking it.
    /// Returns `None` if nothing fails. The results are not compared with the recorded ones, so the rules
    /// of the game may have changed since the recording was made.
    ///
    /// A recording normally starts from the state that it stores. But if the file was written for a
    /// [`Failure`] that began with a new game, it starts from a new game of this build. If that failure did
    /// not repeat each time, the file is played up to 200 times.
    ///
    /// If the recording ended in a failure, a fix may only have delayed that failure. So after the last
    /// input, the game keeps running with no input for 1,000 frames, or for the length of the play if that
    /// is more. The file of a [`Failure`] is then also played with its inputs repeated for about as long.
    /// In that last run, only a failure with the original message counts.
    ///
    /// # Errors
    ///
    /// - This build cannot read the recording's inputs or its first state.
    /// - The `seed` in the recording's metadata is not a `u64`.
    /// - A part of the recording is damaged or missing, and the rest has no failure.
    pub fn replay(&self, mut recording: impl Read) -> Result<Option<Failure>, PlaytestError> {
        self.run(|engine| session::replay(engine, &mut recording))
    }

    /// Builds the `Engine`, which hides the game's type, and runs `call` with it.
    fn run<T>(&self, call: impl FnOnce(&Arc<Engine>) -> PlaytestResult<T>) -> PlaytestResult<T> {
        if cfg!(panic = "abort") {
            return Err(PlaytestError::PanicsAbort);
        }
        let playtest = self.clone();
        let shapes = Shapes::of(&Tap::<S::Events>::new()?);
        let has_rule =
            |event: &EventType| self.ruled_events.contains(&(event.name, event.is_input));
        let ruled_types =
            (0..shapes.types.len()).filter(|&it| has_rule(&shapes.types[it])).collect();
        let engine = Engine {
            settings: self.settings.clone(),
            shapes,
            bots: self.bots.len(),
            ruled_types,
            folder: None,
            new_game: Box::new(move |trace| Box::new(RunnerGame::new(playtest.clone(), trace))),
        };
        session::run(engine, self.folder.as_deref(), call)
    }
}

impl<S: Simulation> Clone for Playtest<S> {
    fn clone(&self) -> Self {
        Self {
            new_game: Arc::clone(&self.new_game),
            invariants: self.invariants.clone(),
            bots: self.bots.clone(),
            rules: self.rules.clone(),
            ruled_events: self.ruled_events.clone(),
            settings: self.settings.clone(),
            recordings: self.recordings.clone(),
            folder: self.folder.clone(),
        }
    }
}

impl<S: Simulation> Debug for Playtest<S> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Playtest").field("settings", &self.settings).finish_non_exhaustive()
    }
}
