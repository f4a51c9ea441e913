//! The `Runner`, which plays a game live and records it.

use core::fmt::{self, Debug, Formatter};
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::thread;

use super::checkpointer::{Checkpointer, ReadBack};
use super::fork::Fork;
use super::game::Game;
use super::inputs::Inputs;
use super::journal::{Continuity, Journal};
use super::reporter::Reporter;
use super::simulation::Simulation;
use super::stored::{Live, Loaded, StoredGame};
use super::tick_events::TickEvents;
use crate::encoding::error::CodecError;
use crate::encoding::limits::Limits;
use crate::frames::FrameCodec;
use crate::record::RecordingError;
use crate::record::file::{Header, MAX_FRAME};
use crate::registry::CloneRegistry;
use crate::state::save_file::unpack;

/// Runs a [`Simulation`] frame by frame, and keeps the last minutes of play in memory for a crash report.
///
/// The runner owns the registry, and gives out only shared references to the state. So the only way to affect
/// the game is to send to [`inputs`](Self::inputs), and whatever was played can be replayed.
///
/// # Play, save and replay
///
/// ```
/// use event_core::{Playback, Runner, Simulation, prelude::*};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Event, Serialize, Deserialize)]
/// struct Walk(u32);
/// events!(<Walk>);
///
/// #[derive(Default, Serialize, Deserialize)]
/// struct Game { position: u32 }
///
/// impl Simulation for Game {
///     type Events = Events;
///
///     fn tick(&mut self, events: &mut Events) {
///         self.position += events.read::<Walk>().iter().map(|walk| walk.0).sum::<u32>();
///     }
/// }
///
/// let mut runner = Runner::new(Game::default())?;
/// let save = runner.save()?;
/// runner.inputs().send(Walk(5));
/// runner.step()?;
/// runner.load(&save)?;
/// runner.inputs().send(Walk(2));
/// runner.step()?;
///
/// let file = runner.reporter().write_to(Vec::new(), &[])?;
/// let mut playback = Playback::new(Game::default(), file.as_slice())?;
/// while playback.step()? {}
/// assert_eq!((playback.frame(), playback.state().position), (2, 2));
/// # Ok::<(), event_core::RecordingError>(())
/// ```
pub struct Runner<S: Simulation> {
    /// The game is boxed so that a `Rollback` can cheaply exchange it for a later one, however large the
    /// state is.
    pub(super) game: Box<Game<S>>,
    pub(super) inputs: Inputs<S::Events>,
    pub(super) tick: TickEvents<S::Events>,
    pub(super) journal: Journal,
    checkpointer: Checkpointer<S>,
    /// Whether the game is safe to use. It is `false` while the game's code runs, so a panic leaves it
    /// `false`.
    pub(super) is_intact: bool,
}

impl<S: Simulation> Runner<S> {
    /// Starts a game at frame 0, and calls its [`start`](Simulation::start).
    ///
    /// # Errors
    ///
    /// If the events have no [`Schema`](crate::Schema), if `start` swaps the buffers, or if the state cannot
    /// be [saved](Self::save). A game whose only fault is that it exceeds the [limits](Self::with_limits)
    /// still starts, so that you can raise them. If you do not, the first `step` returns the error.
    pub fn new(state: S) -> Result<Self, RecordingError> {
        let mut tick = TickEvents::new()?;
        let journal = Journal::new(tick.codec().schema(), 0)?;
        Self::of(start(state, &mut tick, 0)?, tick, journal)
    }

    /// Creates a runner that continues from a save, at the save's frame number and with the inputs that were
    /// waiting when it was made. The saved game is [restored](Simulation::restore) into `state`, and `start`
    /// is not called.
    ///
    /// Use it to continue a game when the program starts, to play on from a [replay](crate::Playback::save),
    /// or to let a player join a match. A save from release 0.2 has no frame number, and starts at frame 0.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new) and [`load`](Self::load). The save is read under the default limits. If it
    /// needs higher ones, call `new`, then [`with_limits`](Self::with_limits), and then `load`.
    pub fn from_save(state: S, save: &[u8]) -> Result<Self, RecordingError> {
        let tick = TickEvents::new()?;
        let (mut loaded, frame) = Loaded::read(tick.codec(), save).map_err(RecordingError::Load)?;
        let frame = frame.unwrap_or(0);
        // Leave room for the game to keep counting frames without passing the highest number that a recording
        // can hold.
        if frame > MAX_FRAME / 2 {
            let error = CodecError::invalid(format_args!("no game comes to its frame, {frame}"));
            return Err(RecordingError::Load(error));
        }
        let journal = Journal::new(tick.codec().schema(), frame)?;
        let inputs = loaded.inputs.take();
        let mut game = Box::new(Game::without_start(state));
        game.restore(loaded);
        let mut runner = Self::of(game, tick, journal)?;
        runner.inputs.restore(inputs);
        Ok(runner)
    }

    /// Builds a runner around a game, and takes its first checkpoint.
    fn of(
        game: Box<Game<S>>,
        tick: TickEvents<S::Events>,
        mut journal: Journal,
    ) -> Result<Self, RecordingError> {
        let mut checkpointer = Checkpointer::new();
        let stored = checkpointer.take(&game.live(tick.codec()), ReadBack::Always);
        put_first_checkpoint(&mut journal, stored)?;
        Ok(Self {
            game,
            inputs: Inputs::new(tick.codec()),
            tick,
            journal,
            checkpointer,
            is_intact: true,
        })
    }

    /// Takes a checkpoint before each frame whose number is a multiple of `frames`. The default is 600.
    /// With a shorter period, a replay seeks faster, and finds a difference in the state nearer to the frame
    /// that caused it.
    ///
    /// A checkpoint is also taken early once the frames since the last one fill a quarter of the
    /// [memory](Self::with_memory).
    ///
    /// The runner reads checkpoints back, as [`save`](Self::save) does, to find a state that would not load.
    /// A debug build reads back every checkpoint. A release build reads back:
    ///
    /// - the first and the last checkpoint of a file;
    /// - any of at most 64 KiB;
    /// - any that may be near the limit on decoded memory;
    /// - any with an enum variant or a set of fields that no earlier checkpoint had;
    /// - that of a load, unless the state is exactly the one that was saved;
    /// - at least one in 32 of the others. That work is spread over the next two steps, to keep each step short,
    ///   so a decoded copy of the state exists during one tick.
    ///   A state with `flatten`, `tag` or `untagged` cannot be checked in that way, so for such a state one
    ///   step does all the work.
    #[must_use]
    pub fn with_checkpoint_period(mut self, frames: u64) -> Self {
        self.journal.schedule.set_period(frames, self.journal.frame());
        self
    }

    /// Sets how many bytes of recent play are kept for a crash report. The default is 16 MiB.
    ///
    /// The memory grows beyond `bytes` if it must: to four times the size of the largest checkpoint, and to
    /// fit a large frame. The runner also has buffers for one checkpoint and one frame, which do not count
    /// toward `bytes`.
    ///
    /// If the memory cannot be allocated, the next [`step`](Self::step) returns the error.
    #[must_use]
    pub fn with_memory(mut self, bytes: usize) -> Self {
        self.journal.set_memory(bytes);
        self
    }

    /// Changes the limits, such as on size and nesting, that one frame's events must meet to be recorded. The
    /// limits on a save or a checkpoint are derived from them.
    ///
    /// A decoded state may take four times the limit `memory`. The events in a save may take four times each
    /// limit, or four times that limit's default if that is more. Whatever reads the recording or the save
    /// needs the same limits.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.tick.blocks.codec.limits = limits.or(Limits::FOR_RECORDINGS);
        self.checkpointer.distrust();
        self
    }

    /// Returns the registry that takes the next frame's inputs. Every event that is sent to it is an input,
    /// whether or not its type is marked `input`. The next tick reads the inputs after the events that the
    /// game sent itself.
    ///
    /// To relay the waiting inputs to a peer, give this registry to [`Codec::encode`](crate::Codec::encode).
    #[inline]
    pub fn inputs(&mut self) -> &mut S::Events {
        self.inputs.lend()
    }

    /// Runs one frame: it records the inputs, swaps, ticks, and records the frame's events.
    ///
    /// # Errors
    ///
    /// [`Panicked`](RecordingError::Panicked) if the game has panicked since the last [`load`](Self::load) or
    /// [`restart`](Self::restart). With any other error the tick has run, and the game can go on. If more
    /// than one thing went wrong, the errors come together as [`Several`](RecordingError::Several).
    ///
    /// | cause | what follows |
    /// |---|---|
    /// | the file's writer failed | The file ends there. Recent play is still kept in memory. |
    /// | the frame's events cannot be encoded, or are over a limit | A replay runs the frame, but cannot check it. |
    /// | the frame's inputs cannot be encoded, or are over a limit | A replay continues from the next checkpoint, which is taken early. |
    /// | a checkpoint cannot be taken | It is tried again later, and the same cause is not returned twice. |
    /// | the tick swapped the buffers | The tick swaps them in a replay too. |
    /// | `inputs()` was swapped | The inputs are still delivered, unless a second swap dropped them or their ring has no room. |
    /// | an input is transient | The input is dropped. |
    /// | the game's own events have filled an input's `drop_newest` ring | The input is dropped, in a replay too. |
    ///
    /// Two other ways in which a ring overflows are not errors, and a replay has the same events after both.
    /// A `drop_oldest` ring drops the game's own events to make room for the inputs, and its `dropped` counts
    /// them. And if you send more inputs for one frame than their ring holds, the ring in
    /// [`inputs`](Self::inputs) drops and counts the excess at once, or `try_send` hands it back.
    pub fn step(&mut self) -> Result<(), RecordingError> {
        self.check_intact()?;
        self.is_intact = false;
        self.checkpoint_if_due();
        let Self { game, inputs, tick, journal, .. } = self;
        tick.blocks.is_off = journal.continuity == Continuity::Paused;
        game.record_frame(journal.frame(), inputs, tick, journal);
        self.is_intact = true;
        self.journal.failures.take()
    }

    /// The game's state.
    #[must_use]
    pub fn state(&self) -> &S {
        &self.game.state
    }

    /// The game's events, as the last tick left them.
    #[must_use]
    pub fn events(&self) -> &S::Events {
        &self.game.events
    }

    /// The number of the next frame. It keeps counting up through a load, a restart and a panic.
    #[must_use]
    pub fn frame(&self) -> u64 {
        self.journal.frame()
    }

    /// Returns a save: the state, the events and the waiting inputs, compressed and with a checksum.
    /// Transient events are left out. The encoded state is first decoded again, to make sure that this build
    /// can load the save.
    ///
    /// # Errors
    ///
    /// [`Store`](RecordingError::Store), with the path of the value, if a value is over a limit or would load
    /// as a different value. That check sees only what the value's `Serialize` writes.
    /// [`Panicked`](RecordingError::Panicked) as for `step`.
    pub fn save(&self) -> Result<Vec<u8>, RecordingError> {
        self.intact_game()?.save(self.frame(), self.inputs.waiting()).map_err(RecordingError::Store)
    }

    /// Replaces the game with a saved one, whose state is passed to [`restore`](Simulation::restore). The
    /// inputs that were waiting when the save was made replace those that are waiting now.
    ///
    /// # Errors
    ///
    /// [`Load`](RecordingError::Load), with the cause, if the save is damaged or over a limit, or if this
    /// build would drop or change a part of it that [`REMOVED_FIELDS`](Simulation::REMOVED_FIELDS) does not
    /// list. Nothing has changed then.
    ///
    /// If the load succeeds but cannot be recorded, the next `step` returns that error.
    pub fn load(&mut self, save: &[u8]) -> Result<(), RecordingError> {
        let contents = unpack(save).map_err(RecordingError::Load)?.contents;
        let StoredGame { loaded, original, .. } =
            StoredGame::read(self.tick.codec(), &contents).map_err(RecordingError::Load)?;
        self.resume(loaded, S::restore);
        // A replay cannot skip this checkpoint. The saved state is known to load, but a migration or the game's
        // own `restore` may have changed it.
        let read_back = ReadBack::UnlessSameAs(original.root().bytes());
        // The checkpoint runs the game's `Serialize`, which may panic.
        self.is_intact = false;
        self.checkpoint(read_back);
        self.is_intact = true;
        Ok(())
    }

    /// Starts a new game, with no inputs, and no events but those that its [`start`](Simulation::start)
    /// sends. All of the state is replaced, including `serde(skip)` fields. If `state` has readers that were
    /// used in an earlier game, they start over at the new game's first event.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), and also if the game is over its limits. Nothing has changed then.
    pub fn restart(&mut self, state: S) -> Result<(), RecordingError> {
        let game = start(state, &mut self.tick, self.journal.frame())?;
        let mut checkpointer = Checkpointer::new();
        (checkpointer.take(&game.live(self.tick.codec()), ReadBack::Always))
            .map_err(RecordingError::Store)?;
        self.leave_state();
        (self.game, self.checkpointer) = (game, checkpointer);
        self.inputs.clear();
        self.journal.checkpoint(Ok(self.checkpointer.last()));
        self.is_intact = true;
        Ok(())
    }

    /// Records all further play to `writer`, with `metadata` as pairs of a name and a value. Any earlier
    /// recording is [finished](Self::finish) first.
    ///
    /// The writer is flushed before and after each tick. So if the process is killed, the file has the inputs
    /// of the frame that was running. Nothing is synced to the disk, so a power cut can lose more.
    ///
    /// # Errors
    ///
    /// As for `finish` and [`save`](Self::save), or if the metadata is over 16 MiB or the writer fails.
    /// Nothing is recorded to this writer then.
    pub fn record_to(
        &mut self,
        writer: impl Write + Send + 'static,
        metadata: &[(&str, &str)],
    ) -> Result<(), RecordingError> {
        self.check_intact()?;
        // Finish the old recording before anything is written to the new one. Both may be the same file,
        // reopened and truncated, and a later write by the old writer would damage the new recording.
        self.finish()?;
        let stored = (self.checkpointer.take(&self.game.live(self.tick.codec()), ReadBack::Always))
            .map_err(RecordingError::Store)?;
        let header = Header::new(self.tick.codec().schema(), metadata, self.journal.frame());
        self.journal.start_file(Box::new(writer), &header, stored)
    }

    /// Ends the recording that [`record_to`](Self::record_to) started, if there is one. The final state is
    /// written too, so that a replay can check it. The game can go on. Dropping the runner also ends the
    /// recording, but cannot return an error.
    ///
    /// # Errors
    ///
    /// If the writer fails, or for any failure that `step` has not returned yet, such as a state that
    /// cannot be stored.
    pub fn finish(&mut self) -> Result<(), RecordingError> {
        self.close_stretch(ReadBack::Always);
        self.journal.end_file();
        self.journal.failures.take()
    }

    /// Returns a handle that writes the recent play as a crash report. It works from a panic hook or from
    /// another thread.
    #[must_use]
    pub fn reporter(&self) -> Reporter {
        self.journal.reporter().clone()
    }

    pub(super) fn codec(&self) -> &FrameCodec<S::Events> {
        self.tick.codec()
    }

    /// Borrows the game to store or compare it, or fails if it has panicked.
    pub(super) fn intact_game(&self) -> Result<Live<'_, S>, RecordingError> {
        self.check_intact()?;
        Ok(self.game.live(self.tick.codec()))
    }

    /// Replaces the game and the waiting inputs with `loaded`. Unlike `load`, it takes no checkpoint of the
    /// new game, and leaves that to the next `step`.
    pub(super) fn resume(&mut self, mut loaded: Loaded<S>, restore: impl FnOnce(&mut S, S)) {
        self.leave_state();
        self.inputs.restore(loaded.inputs.take());
        self.game.restore_with(loaded, restore);
        self.is_intact = true;
    }

    #[inline]
    pub(super) fn check_intact(&self) -> Result<(), RecordingError> {
        if self.is_intact { Ok(()) } else { Err(RecordingError::Panicked) }
    }

    #[inline]
    pub(super) fn checkpoint_if_due(&mut self) {
        if self.journal.schedule.is_due(self.frame()) {
            // After a break in the recording, such as a load or a restart, a replay cannot continue unless it
            // can restore the next checkpoint. So that checkpoint is always decoded again, to check that it
            // loads. A replay can skip any other checkpoint that does not load.
            let is_jump = self.journal.continuity != Continuity::Whole;
            self.checkpoint(if is_jump { ReadBack::Always } else { ReadBack::IfInDoubt });
        } else if self.checkpointer.has_spot_check()
            && let Err(error) = self.checkpointer.continue_spot_check(self.tick.codec())
        {
            self.journal.last_checkpoint_failed(error);
        }
    }

    fn checkpoint(&mut self, read_back: ReadBack<'_>) {
        let game = self.game.live(self.tick.codec());
        self.journal.checkpoint(self.checkpointer.take(&game, read_back));
    }

    /// Prepares for a load or a restart: writes the old game's last state to the recording's file, and tells
    /// the journal that a replay will need a new checkpoint to go on. It sets `is_intact` to `false`, and the
    /// caller sets it back once the new game is in place.
    fn leave_state(&mut self) {
        self.close_stretch(ReadBack::IfInDoubt);
        self.is_intact = false;
        self.journal.jump();
    }

    /// Writes the current state to the recording's file, if frames have run since the last checkpoint. It is
    /// called before a load, a restart or the end of the recording, so that a replay can check the state to
    /// which those last frames led.
    fn close_stretch(&mut self, read_back: ReadBack<'_>) {
        if self.is_intact && self.journal.has_open_stretch() {
            match self.checkpointer.take(&self.game.live(self.tick.codec()), read_back) {
                Ok(stored) => self.journal.close_stretch(stored),
                Err(error) => self.journal.failures.in_checkpoint(self.journal.frame(), error),
            }
        }
    }
}

impl<S: Simulation<Events: CloneRegistry> + Clone> Runner<S> {
    /// Returns an exact copy of the game. The copy can be played on, and records nothing. Use it to undo, to
    /// look ahead, or to save on another thread.
    ///
    /// # Errors
    ///
    /// [`Panicked`](RecordingError::Panicked) as for `step`.
    pub fn fork(&self) -> Result<Fork<S>, RecordingError> {
        self.check_intact()?;
        Ok(Fork::of(&self.game, &self.inputs, self.frame(), self.codec().limits))
    }
}

fn start<S: Simulation>(
    state: S,
    tick: &mut TickEvents<S::Events>,
    frame: u64,
) -> Result<Box<Game<S>>, RecordingError> {
    match Game::start(state, tick) {
        Ok(game) => Ok(Box::new(game)),
        Err(error) => Err(RecordingError::Frame { frame, error }),
    }
}

/// Gives `journal` a new runner's first checkpoint. It is not an error if that checkpoint failed only because
/// the game exceeds a limit, since `with_limits` may yet raise that limit.
fn put_first_checkpoint(
    journal: &mut Journal,
    stored: Result<&[u8], CodecError>,
) -> Result<(), RecordingError> {
    match stored {
        Ok(stored) => journal.checkpoint(Ok(stored)),
        Err(error) if error.limit().is_some() => {}
        Err(error) => return Err(RecordingError::Store(error)),
    }
    journal.failures.take()
}

/// Calls `run`, and catches any panic in it. The closure is `dyn`, so that `catch_unwind` is not compiled
/// again for each type of game.
fn ignore_panic(run: &mut dyn FnMut()) {
    drop(panic::catch_unwind(AssertUnwindSafe(run)));
}

impl<S: Simulation> Drop for Runner<S> {
    fn drop(&mut self) {
        if thread::panicking() {
            // A second panic that escaped from this function would abort the process. So `is_intact` is
            // cleared, which keeps `finish` from running the game's `Serialize`. A panic in the writer is
            // caught here, after the panic hook has printed it.
            self.is_intact = false;
            ignore_panic(&mut || drop(self.finish()));
        } else {
            drop(self.finish());
        }
    }
}

impl<S: Simulation> Debug for Runner<S> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Runner").field("frame", &self.frame()).finish_non_exhaustive()
    }
}
