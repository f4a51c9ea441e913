use std::fmt::{self, Debug, Formatter};
use std::io::Read;
use std::num::NonZero;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use event_core::tools::Tap;
use event_core::{EventOf, Registry, Simulation};
use fastrand::Rng;

use crate::engine::{Engine, Settings};
use crate::error::PlaytestError;
use crate::explore::Explorer;
use crate::failure::Failure;
use crate::game::{Closures, RunnerGame};
use crate::panics::Hook;
use crate::play::Script;
use crate::recording::Recording;
use crate::report::Report;
use crate::shapes::Shapes;
use crate::{determinism, shrink};

/// Plays a [`Simulation`] by itself. The [crate](crate) has an example.
///
/// A failure is a panic in the game or in an [`invariant`](Self::invariant), a tick that
/// [hangs](Self::tick_limit), or a frame or a state that a `Runner` cannot store.
#[must_use]
pub struct Playtest<S: Simulation> {
    closures: Closures<S>,
    settings: Settings,
    recordings: Vec<Arc<[u8]>>,
}

impl<S: Simulation + 'static> Playtest<S> {
    /// Takes the way to make a game from a seed. A saved state is [restored](Simulation::restore) into a
    /// fresh game of its seed, so the closure is called often: share what is slow to load.
    pub fn new(new_game: impl Fn(u64) -> S + Send + Sync + 'static) -> Self {
        let (invariants, bots, rules) = Default::default();
        Self {
            closures: Closures { new_game: Arc::new(new_game), invariants, bots, rules },
            settings: Settings {
                seed: 0,
                frames: 100_000,
                threads: thread::available_parallelism().map_or(1, NonZero::get),
                tick_limit: Duration::from_secs(10),
                inputs_per_frame: usize::MAX,
                shrink_frames: None,
            },
            recordings: Vec::new(),
        }
    }

    /// Adds a check that runs after each tick, and panics if something is wrong.
    pub fn invariant(mut self, check: impl Fn(&S, &S::Events) + Send + Sync + 'static) -> Self {
        self.closures.invariants.push(Arc::new(check));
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

    /// Rules out the values of one input that your interface cannot produce, in this state or at all.
    /// That holds for bots and for shrinking too, but what a recording has is played as it is.
    pub fn allow<E: EventOf<S::Events>>(
        mut self,
        rule: impl Fn(&S, &E) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.closures.rules.push(Arc::new(move |game, inputs| {
            inputs.split().0.read::<E>().iter().all(|input| rule(game, input))
        }));
        self
    }

    /// The most inputs that your interface sends in one frame. By default a few frames have several. 0 counts as 1.
    pub fn inputs_per_frame(mut self, most: usize) -> Self {
        self.settings.inputs_per_frame = most.max(1);
        self
    }

    /// Adds a player of your own, which gets about a third of the ticks. Before a frame, it looks at the
    /// game and its events, and sends to the registry of inputs. It draws only from the given generator.
    pub fn bot(
        mut self,
        bot: impl Fn(&S, &S::Events, &mut S::Events, &mut Rng) + Send + Sync + 'static,
    ) -> Self {
        self.closures.bots.push(Arc::new(bot));
        self
    }

    /// Adds the bytes of a recording of real play, to follow and to branch from. It is played whole, on top
    /// of the [`frames`](Self::frames).
    pub fn start_from(mut self, recording: impl AsRef<[u8]>) -> Self {
        self.recordings.push(recording.as_ref().into());
        self
    }

    /// How many games run at once. The default is one for each core. The report is the same.
    pub fn threads(mut self, threads: usize) -> Self {
        self.settings.threads = threads.max(1);
        self
    }

    /// How long a tick may take. The default is 10 seconds. One that takes longer ends the playtest, and
    /// its thread runs on until the process ends.
    pub fn tick_limit(mut self, limit: Duration) -> Self {
        self.settings.tick_limit = limit;
        self
    }

    /// Plays the events that are marked `input`, and shrinks each failure.
    ///
    /// # Errors
    ///
    /// If no event is marked, an input has no value, a new game cannot be stored, a recording cannot be
    /// read, or a bot or a rule panics.
    pub fn explore(&self) -> Result<Report, PlaytestError> {
        let mut running = self.begin()?;
        let recorded = running.scripts(&self.recordings)?;
        running.report(Explorer::explore(&running.engine, &recorded)?)
    }

    /// Explores, and runs those plays twice, and once more with a save and a load before each frame. It
    /// stops at the first difference, and names the frame, the path and the likely cause.
    ///
    /// The runs again take three quarters of its [`frames`](Self::frames). It takes at least a second,
    /// so that a clock of whole seconds shows.
    ///
    /// # Errors
    ///
    /// As for [`explore`](Self::explore).
    pub fn check_determinism(&self) -> Result<Report, PlaytestError> {
        let mut running = self.begin()?;
        let recorded = running.scripts(&self.recordings)?;
        running.report(determinism::check(&running.engine, &recorded)?)
    }

    /// Shrinks the first failure of a recording, or returns `None` if it has none.
    ///
    /// It starts from the first state where that leads to the failure, and otherwise from a load or from
    /// the latest checkpoint that does. A checkpoint that already breaks an invariant is passed over.
    ///
    /// # Errors
    ///
    /// As for [`replay`](Self::replay).
    pub fn shrink(&self, recording: impl Read) -> Result<Option<Failure>, PlaytestError> {
        let mut running = self.begin()?;
        let recording = running.read(recording)?;
        shrink::shrink_recording(&running.engine, recording)
    }

    /// Feeds a recording's inputs to this build, and returns its first failure, unshrunk. It compares
    /// nothing, so the rules of the game may have changed. It ends where the recording does.
    ///
    /// # Errors
    ///
    /// If this build cannot read the recording's inputs or its first state, or a rule panics. Also if a part of it is damaged
    /// or missing, and the rest has no failure.
    pub fn replay(&self, recording: impl Read) -> Result<Option<Failure>, PlaytestError> {
        let mut running = self.begin()?;
        let recording = running.read(recording)?;
        shrink::replay_recording(&running.engine, recording)
    }

    fn begin(&self) -> Result<Running<S::Events>, PlaytestError> {
        if cfg!(panic = "abort") {
            return Err(PlaytestError::PanicsAbort);
        }
        let (tap, closures) = (Tap::new()?, self.closures.clone());
        let engine = Arc::new(Engine {
            settings: self.settings.clone(),
            shapes: Shapes::of(&tap),
            bots: closures.bots.len(),
            new_game: Box::new(move || Ok(Box::new(RunnerGame::new(closures.clone())?))),
        });
        Ok(Running { engine, tap, _hook: Hook::install() })
    }
}

struct Running<R: Registry> {
    engine: Arc<Engine>,
    tap: Tap<R>,
    _hook: Hook,
}

impl<R: Registry> Running<R> {
    fn read(&mut self, file: impl Read) -> Result<Recording, PlaytestError> {
        Recording::read(file, &mut self.tap, &self.engine.shapes, self.engine.settings.seed)
    }

    fn report(&self, explorer: Explorer) -> Result<Report, PlaytestError> {
        let (seed, frames, never_seen) =
            (self.engine.settings.seed, explorer.ticks, explorer.never_seen());
        let failures = shrink::shrink_all(&self.engine, &explorer.into_sightings())?;
        Ok(Report { seed, frames, failures, never_seen })
    }

    /// Real play is of use up to where its file is cut.
    fn scripts(&mut self, files: &[Arc<[u8]>]) -> Result<Vec<Script>, PlaytestError> {
        let recordings =
            Result::<Vec<_>, _>::from_iter(files.iter().map(|file| self.read(&**file)))?;
        Ok(recordings
            .into_iter()
            .flat_map(|recording| recording.stretches)
            .map(|it| it.script)
            .collect())
    }
}

impl<S: Simulation> Clone for Playtest<S> {
    fn clone(&self) -> Self {
        Self {
            closures: self.closures.clone(),
            settings: self.settings.clone(),
            recordings: self.recordings.clone(),
        }
    }
}

impl<S: Simulation> Debug for Playtest<S> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Playtest").field("settings", &self.settings).finish_non_exhaustive()
    }
}
