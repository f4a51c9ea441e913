use std::fmt::{self, Debug, Formatter};
use std::io::Read;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use event_core::tools::Tap;
use event_core::{EventOf, Registry, Simulation};
use fastrand::Rng;

use crate::engine::{Engine, Settings};
use crate::error::{PlaytestError, Result};
use crate::failure::Failure;
use crate::game::RunnerGame;
use crate::report::Report;
use crate::session::{self, Goal};
use crate::shapes::Shapes;

type Events<S> = <S as Simulation>::Events;
type Invariant<S> = dyn Fn(&S, &Events<S>) + Send + Sync;
type Bot<S> = dyn Fn(&S, &Events<S>, &mut Events<S>, &mut Rng) + Send + Sync;
/// It is given a registry in which one input is readable.
type Rule<S> = dyn Fn(&S, &mut Events<S>) -> bool + Send + Sync;

/// Plays a [`Simulation`] by itself. The [crate](crate) has an example.
///
/// A failure is a panic in the game, in an [`invariant`](Self::invariant) or in a rule of
/// [`allow`](Self::allow), a tick that [hangs](Self::tick_limit), or a frame or a state that a `Runner`
/// cannot store.
#[must_use]
pub struct Playtest<S: Simulation> {
    pub(crate) new_game: Arc<dyn Fn(u64) -> S + Send + Sync>,
    pub(crate) invariants: Vec<Arc<Invariant<S>>>,
    pub(crate) bots: Vec<Arc<Bot<S>>>,
    pub(crate) rules: Vec<Arc<Rule<S>>>,
    settings: Settings,
    recordings: Vec<Arc<[u8]>>,
    folder: Option<PathBuf>,
}

impl<S: Simulation + 'static> Playtest<S> {
    /// Takes the way to make a game from a seed.
    ///
    /// If the game overrides [`restore`](Simulation::restore), each saved state is restored into a game of
    /// its own seed. The closure is then called more often, and for each trial of shrinking, so share what
    /// is slow to load.
    pub fn new(new_game: impl Fn(u64) -> S + Send + Sync + 'static) -> Self {
        let settings = Settings {
            seed: 0,
            frames: 100_000,
            threads: thread::available_parallelism().map_or(1, NonZero::get),
            tick_limit: Duration::from_secs(10),
            inputs_per_frame: usize::MAX,
            shrink_frames: None,
        };
        let (invariants, bots, rules, recordings, folder) = Default::default();
        Self { new_game: Arc::new(new_game), invariants, bots, rules, settings, recordings, folder }
    }

    /// Adds a check that runs after each tick, and panics if something is wrong.
    pub fn invariant(mut self, check: impl Fn(&S, &S::Events) + Send + Sync + 'static) -> Self {
        self.invariants.push(Arc::new(check));
        self
    }

    /// Chooses the plays. The default is 0. It is also the first game's seed, and that of a recording
    /// that has no `seed` in its metadata.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// How many ticks to spend on looking, over all runs. The default is 100,000. Shrinking comes on top.
    pub fn frames(mut self, frames: u64) -> Self {
        self.settings.frames = frames;
        self
    }

    /// How many ticks to spend on shrinking each failure. The default is 500,000, or 30 times the failing
    /// play if that is more.
    pub fn shrink_frames(mut self, frames: u64) -> Self {
        self.settings.shrink_frames = Some(frames);
        self
    }

    /// Says which values of one input a player can send in this state. Give it your game's own check of
    /// its rules, and the search plays legal moves of every kind. A panic in it is a failure of the game.
    ///
    /// It holds for bots, for shrinking and for the replay of a play that the search made, but a player's
    /// recording is played as it is. It sees the state before the frame, so if one input can make the next
    /// illegal, set `inputs_per_frame(1)`.
    pub fn allow<E: EventOf<S::Events>>(
        mut self,
        rule: impl Fn(&S, &E) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.rules.push(Arc::new(move |game, inputs| {
            inputs.split().0.read::<E>().iter().all(|input| rule(game, input))
        }));
        self
    }

    /// The most inputs that your interface sends in one frame. By default a few frames have several. 0 counts
    /// as 1. Like a rule of [`allow`](Self::allow), it also holds for the replay of a play that the search made.
    pub fn inputs_per_frame(mut self, most: usize) -> Self {
        self.settings.inputs_per_frame = most.max(1);
        self
    }

    /// Adds a player of your own, which gets more of the ticks the more it finds. Before a frame, it looks
    /// at the game and its events, and sends to the registry of inputs. It draws only from the given generator.
    pub fn bot(
        mut self,
        bot: impl Fn(&S, &S::Events, &mut S::Events, &mut Rng) + Send + Sync + 'static,
    ) -> Self {
        self.bots.push(Arc::new(bot));
        self
    }

    /// Adds the bytes of a recording of real play, to follow and to branch from. It is played whole, on top
    /// of the [`frames`](Self::frames).
    pub fn start_from(mut self, recording: impl AsRef<[u8]>) -> Self {
        self.recordings.push(recording.as_ref().into());
        self
    }

    /// Makes the playtest last between runs, in a folder that it creates. Give each playtest its own.
    ///
    /// Each failure is written there, shrunk, and is replayed first from then on, as is any recording
    /// that you add outside of its subfolders. [`explore`](Self::explore) also keeps the plays that got
    /// furthest, and goes on from them. To merge two folders, copy the files of one into the other.
    ///
    /// If the game aborts the process, that play stays in the folder too. The next run tries it in a
    /// child process, which runs your test or your program again up to this playtest. If it still aborts,
    /// it is reported as a failure, and nothing else is played.
    pub fn keep_in(mut self, folder: impl AsRef<Path>) -> Self {
        self.folder = Some(folder.as_ref().to_owned());
        self
    }

    /// How many games run at once. The default is one for each core. The report is the same.
    pub fn threads(mut self, threads: usize) -> Self {
        self.settings.threads = threads.max(1);
        self
    }

    /// How long a tick may take. The default is 10 seconds. One that takes longer ends the playtest, and
    /// its thread runs on until the process ends. Making or loading a game may take two minutes in any case.
    pub fn tick_limit(mut self, limit: Duration) -> Self {
        self.settings.tick_limit = limit;
        self
    }

    /// Plays the events that are marked `input`, and shrinks each failure.
    ///
    /// # Errors
    ///
    /// If no event is marked, an input has no value, the rules refuse every input, a new game cannot be
    /// stored, a recording or the folder cannot be read, or a bot panics.
    pub fn explore(&self) -> Result<Report, PlaytestError> {
        self.run(|engine| session::search(engine, Goal::Failures, &self.recordings))
    }

    /// Explores, and runs as many of those plays again as its ticks allow, the furthest first: in a second game,
    /// after a save and a load, and after going back in a game that has run on. It stops at the first
    /// difference, and names the frame, the path and the likely cause.
    ///
    /// The comparing takes five sixths of its [`frames`](Self::frames). It takes at least a second,
    /// so that a clock of whole seconds shows.
    ///
    /// # Errors
    ///
    /// As for [`explore`](Self::explore).
    pub fn check_determinism(&self) -> Result<Report, PlaytestError> {
        self.run(|engine| session::search(engine, Goal::Differences, &self.recordings))
    }

    /// Shrinks the first failure of a recording, or returns `None` if it has none.
    ///
    /// It starts from the first state where that leads to the failure, and otherwise from a load or from
    /// the latest checkpoint that does. A checkpoint that already breaks an invariant is passed over.
    ///
    /// # Errors
    ///
    /// As for [`replay`](Self::replay).
    pub fn shrink(&self, mut recording: impl Read) -> Result<Option<Failure>, PlaytestError> {
        self.run(|engine| session::shrink(engine, &mut recording))
    }

    /// Feeds a recording's inputs to this build, and returns its first failure, unshrunk. It compares
    /// nothing, so the rules of the game may have changed. The file of a failure from a new game is played
    /// from this build's new game, and that of one that did not always repeat is played up to 200 times.
    ///
    /// If the recording ended in a failure, a patch may only have delayed that. So the game then runs on
    /// with no input, for 1,000 frames or the length of the play. The file of a [`Failure`] is also played
    /// with its inputs repeated for as long, and there only a failure with the old message counts.
    ///
    /// # Errors
    ///
    /// If this build cannot read the recording's inputs or its first state, or its `seed` is not a `u64`.
    /// Also if a part of it is damaged or missing, and the rest has no failure.
    pub fn replay(&self, mut recording: impl Read) -> Result<Option<Failure>, PlaytestError> {
        self.run(|engine| session::replay(engine, &mut recording))
    }

    fn run<T>(&self, call: impl FnOnce(&Arc<Engine>) -> Result<T>) -> Result<T> {
        if cfg!(panic = "abort") {
            return Err(PlaytestError::PanicsAbort);
        }
        let playtest = self.clone();
        let engine = Engine {
            settings: self.settings.clone(),
            shapes: Shapes::of(&Tap::<S::Events>::new()?),
            bots: self.bots.len(),
            has_rules: !self.rules.is_empty(),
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
