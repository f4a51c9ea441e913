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
use super::stored::{Live, Loaded};
use super::tick_events::TickEvents;
use crate::encoding::error::CodecError;
use crate::encoding::limits::Limits;
use crate::frames::FrameCodec;
use crate::record::RecordingError;
use crate::record::file::{Header, MAX_FRAME};
use crate::registry::CloneRegistry;

/// Runs a [`Simulation`] frame by frame, and keeps its last minutes in memory for a crash report.
///
/// It owns the registry and lends the state only as `&`. So all that changes the game goes through
/// [`inputs`](Self::inputs), and whatever was played can be replayed.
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
    /// It is boxed so that a `Rollback` can exchange it for a later one, however large the state is.
    pub(super) game: Box<Game<S>>,
    pub(super) inputs: Inputs<S::Events>,
    pub(super) tick: TickEvents<S::Events>,
    pub(super) journal: Journal,
    checkpointer: Checkpointer,
    /// It is `false` while the game's code runs, and so stays after a panic.
    pub(super) is_intact: bool,
}

impl<S: Simulation> Runner<S> {
    /// Starts a game at frame 0, and calls its [`start`](Simulation::start).
    ///
    /// # Errors
    ///
    /// If the events have no [`Schema`](crate::Schema), `start` swaps them, or the state cannot be
    /// [saved](Self::save). A game that is only over its [limits](Self::with_limits) starts, so that you
    /// can raise them, and otherwise its first `step` says so.
    pub fn new(state: S) -> Result<Self, RecordingError> {
        let mut tick = TickEvents::new()?;
        let journal = Journal::new(tick.codec().schema(), 0)?;
        Self::of(start(state, &mut tick, 0)?, tick, journal)
    }

    /// Goes on from a save, at the save's own frame number and with the inputs that waited in it. The
    /// saved game is [restored](Simulation::restore) into `state`, and `start` is not called.
    ///
    /// This is how a game continues at start-up, how play goes on from a [replay](crate::Playback::save),
    /// and how a player joins a match. A save of release 0.2 has no frame number, and starts at 0.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new) and [`load`](Self::load). It reads under the default limits, so give a
    /// save that needs higher ones to `load`, after [`with_limits`](Self::with_limits).
    pub fn from_save(state: S, save: &[u8]) -> Result<Self, RecordingError> {
        let tick = TickEvents::new()?;
        let (mut loaded, frame) = Loaded::read(tick.codec(), save).map_err(RecordingError::Load)?;
        let frame = frame.unwrap_or(0);
        // The game must be able to count on, within what a recording can hold.
        if frame > MAX_FRAME / 2 {
            let error = CodecError::invalid(format_args!("no game comes to its frame, {frame}"));
            return Err(RecordingError::Load(error));
        }
        let journal = Journal::new(tick.codec().schema(), frame)?;
        let (inputs, mut game) = (loaded.inputs.take(), Box::new(Game::without_start(state)));
        game.restore(loaded);
        let mut runner = Self::of(game, tick, journal)?;
        runner.inputs.restore(inputs);
        Ok(runner)
    }

    fn of(
        game: Box<Game<S>>,
        tick: TickEvents<S::Events>,
        mut journal: Journal,
    ) -> Result<Self, RecordingError> {
        let mut checkpointer = Checkpointer::new();
        match checkpointer.take(&game.live(tick.codec()), ReadBack::Always) {
            Ok(stored) => journal.checkpoint(Ok(stored)),
            Err(error) if error.limit().is_some() => {}
            Err(error) => return Err(RecordingError::Store(error)),
        }
        journal.failures.take()?;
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
    /// With a shorter period, a replay seeks sooner and places a difference in the state more closely.
    ///
    /// One also comes early if the frames since the last take a quarter of the
    /// [memory](Self::with_memory).
    ///
    /// The runner reads checkpoints back, as [`save`](Self::save) does, to find a state that would not load.
    /// A debug build reads back every checkpoint. A release build reads back:
    ///
    /// - the first and the last checkpoint of a file;
    /// - any of at most 64 KiB;
    /// - any that may be near the limit on decoded memory;
    /// - any with an enum variant or a set of fields that no earlier checkpoint had;
    /// - at least every 32nd of the others.
    #[must_use]
    pub fn with_checkpoint_period(mut self, frames: u64) -> Self {
        self.journal.schedule.set_period(frames, self.journal.frame());
        self
    }

    /// Keeps at most `bytes` of the last play. The default is 16 MiB. It grows to four times the largest
    /// checkpoint, and to fit a larger frame. Beside it are buffers for one checkpoint and one frame.
    ///
    /// If the memory cannot be had, the next [`step`](Self::step) says so.
    #[must_use]
    pub fn with_memory(mut self, bytes: usize) -> Self {
        self.journal.set_memory(bytes);
        self
    }

    /// Changes the limits on a frame, and so those on a save or a checkpoint. A state may take four times
    /// `memory` once it is decoded. The events in a save may take four times each limit, or four times its
    /// default if that is more. The reader needs the same limits.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.tick.blocks.codec.limits = limits.or(Limits::FOR_RECORDINGS);
        self.checkpointer.distrust();
        self
    }

    /// The registry that takes the next frame's inputs. Whatever is sent to it is an input, marked
    /// or not, and the next tick reads it after the events that the game sent itself.
    ///
    /// To relay the inputs that wait, give it to [`Codec::encode`](crate::Codec::encode).
    #[inline]
    pub fn inputs(&mut self) -> &mut S::Events {
        self.inputs.lend()
    }

    /// Runs one frame: it records the inputs, swaps, ticks, and records the frame's events.
    ///
    /// # Errors
    ///
    /// [`Panicked`](RecordingError::Panicked) from a panic until the next [`load`](Self::load) or
    /// [`restart`](Self::restart). With any other error the tick has run, and the game can go on. If
    /// more than one thing went wrong, they come together as [`Several`](RecordingError::Several).
    ///
    /// | cause | what follows |
    /// |---|---|
    /// | the file's writer failed | The file ends there. Memory is still kept. |
    /// | the frame's events cannot be encoded, or are over a limit | A replay runs it, but cannot check it. |
    /// | the same for its inputs | A replay goes on from the next checkpoint, which comes early. |
    /// | a checkpoint cannot be taken | It is tried again, and the same cause is not returned twice. |
    /// | the tick swapped | A replay does the same. |
    /// | `inputs()` was swapped | Its events are delivered, unless a second swap dropped them. |
    /// | an input is transient, or the game's own events have filled its ring | It is dropped. |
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

    /// The number of the next frame. It counts on through a load, a restart and a panic.
    #[must_use]
    pub fn frame(&self) -> u64 {
        self.journal.frame()
    }

    /// The state, the events and the inputs that wait, compressed and under a checksum. Transient
    /// events are left out. It reads the state back first, so this build can load what it returns.
    ///
    /// # Errors
    ///
    /// [`Store`](RecordingError::Store), with the path, if a value is over a limit or, by all that its
    /// `Serialize` shows, would not read back the same. [`Panicked`](RecordingError::Panicked) as
    /// for `step`.
    pub fn save(&self) -> Result<Vec<u8>, RecordingError> {
        self.intact_game()?.save(self.frame(), self.inputs.waiting()).map_err(RecordingError::Store)
    }

    /// Goes on from a save, through [`restore`](Simulation::restore). The inputs that waited in it
    /// replace those that wait now.
    ///
    /// # Errors
    ///
    /// [`Load`](RecordingError::Load), with the cause, if the save is damaged, is over a limit, or this
    /// build would drop or change a part of it, other than its
    /// [`REMOVED_FIELDS`](Simulation::REMOVED_FIELDS). Nothing has changed then. A failure to record the load comes from the next `step`.
    pub fn load(&mut self, save: &[u8]) -> Result<(), RecordingError> {
        let (loaded, _) = Loaded::read(self.tick.codec(), save).map_err(RecordingError::Load)?;
        self.resume(loaded, S::restore);
        // The checkpoint runs the game's `Serialize`, which may panic.
        self.is_intact = false;
        self.checkpoint(ReadBack::IfInDoubt);
        self.is_intact = true;
        Ok(())
    }

    /// Starts a new game, with no events or inputs but those of its [`start`](Simulation::start).
    /// All of the state is replaced, `serde(skip)` fields too. Readers that it brings from an earlier game
    /// start over.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new). Nothing has changed then.
    pub fn restart(&mut self, state: S) -> Result<(), RecordingError> {
        let (game, mut checkpointer) =
            (start(state, &mut self.tick, self.journal.frame())?, Checkpointer::new());
        (checkpointer.take(&game.live(self.tick.codec()), ReadBack::Always))
            .map_err(RecordingError::Store)?;
        self.leave_state();
        (self.game, self.checkpointer) = (game, checkpointer);
        self.inputs.clear();
        self.journal.checkpoint(Ok(self.checkpointer.last()));
        self.is_intact = true;
        Ok(())
    }

    /// Records all play from here on, with these named values, after it has [finished](Self::finish)
    /// any earlier recording.
    ///
    /// The writer is flushed before and after each tick. So if the process is killed, the file has
    /// the inputs of the frame that it was in. Nothing is synced, so a power cut can lose more.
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
        // The new file may be the old one, cut short, and would not survive a late write to that.
        self.finish()?;
        let stored = (self.checkpointer.take(&self.game.live(self.tick.codec()), ReadBack::Always))
            .map_err(RecordingError::Store)?;
        let header = Header::new(self.tick.codec().schema(), metadata, self.journal.frame());
        self.journal.start_file(Box::new(writer), &header, stored)
    }

    /// Ends the file of [`record_to`](Self::record_to), if there is one, with the state for a replay
    /// to check. The game can go on. Dropping the runner does the same, but cannot return an error.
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

    /// A handle that writes the play that is in memory, from a panic hook or from another thread.
    #[must_use]
    pub fn reporter(&self) -> Reporter {
        self.journal.reporter().clone()
    }

    pub(super) fn codec(&self) -> &FrameCodec<S::Events> {
        self.tick.codec()
    }

    pub(super) fn intact_game(&self) -> Result<Live<'_, S>, RecordingError> {
        self.check_intact().map(|()| self.game.live(self.tick.codec()))
    }

    /// Like `load`, but it leaves the checkpoint to the next `step`.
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
            // A replay cannot get past a jump that does not open, as it can past any other checkpoint.
            let is_jump = self.journal.continuity != Continuity::Whole;
            self.checkpoint(if is_jump { ReadBack::Always } else { ReadBack::IfInDoubt });
        }
    }

    fn checkpoint(&mut self, read_back: ReadBack) {
        let game = self.game.live(self.tick.codec());
        self.journal.checkpoint(self.checkpointer.take(&game, read_back));
    }

    fn leave_state(&mut self) {
        self.close_stretch(ReadBack::IfInDoubt);
        self.is_intact = false;
        self.journal.jump();
    }

    fn close_stretch(&mut self, read_back: ReadBack) {
        if self.is_intact && self.journal.has_open_stretch() {
            match self.checkpointer.take(&self.game.live(self.tick.codec()), read_back) {
                Ok(stored) => self.journal.close_stretch(stored),
                Err(error) => self.journal.failures.in_checkpoint(self.journal.frame(), error),
            }
        }
    }
}

impl<S: Simulation<Events: CloneRegistry> + Clone> Runner<S> {
    /// An exact copy of the game that records nothing: to undo, to look ahead, or to save on another thread.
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
    Game::start(state, tick).map(Box::new).map_err(|error| RecordingError::Frame { frame, error })
}

impl<S: Simulation> Drop for Runner<S> {
    fn drop(&mut self) {
        if thread::panicking() {
            // A second panic that left this function would abort the process. So the game's `Serialize`
            // does not run, and a panic of the writer ends here, once the hook has printed it.
            self.is_intact = false;
            drop(panic::catch_unwind(AssertUnwindSafe(|| self.finish())));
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
