use core::fmt::{self, Debug, Formatter};
use std::io::Write;
use std::thread;

use super::game::{Game, Stored};
use super::journal::Journal;
use super::reporter::Reporter;
use super::save_file::{pack, unpack};
use super::simulation::Simulation;
use super::tick_events::TickEvents;
use crate::encoding::limits::Limits;
use crate::packet::FrameCodec;
use crate::record::RecordingError;
use crate::record::file::Header;
use crate::registry::Registry;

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
    game: Game<S>,
    inputs: Box<S::Events>,
    tick: TickEvents<S::Events>,
    journal: Journal,
    /// The last checkpoint, kept for its capacity.
    stored: Vec<u8>,
    /// It is `false` while the game's code runs, and so stays after a panic.
    is_intact: bool,
}

impl<S: Simulation> Runner<S> {
    /// Starts a game at frame 0, and calls its [`start`](Simulation::start).
    ///
    /// # Errors
    ///
    /// If the events have no [`Schema`](crate::Schema), `start` swaps them, or the state cannot be
    /// [saved](Self::save).
    pub fn new(state: S) -> Result<Self, RecordingError> {
        let mut tick = TickEvents::new()?;
        let mut journal = Journal::new(tick.codec().schema())?;
        let (game, stored) = start(state, &mut tick, 0)?;
        journal.jump();
        journal.checkpoint(Ok(&stored));
        journal.take_failure()?;
        Ok(Self { game, inputs: Box::default(), tick, journal, stored, is_intact: true })
    }

    /// Takes a checkpoint before each frame whose number is a multiple of `frames`. The default is 600.
    /// With a shorter period, a replay seeks sooner and places a difference in the state more closely.
    ///
    /// One also comes early if the frames since the last take a quarter of the
    /// [memory](Self::with_memory). A debug build reads each back, as [`save`](Self::save) does.
    #[must_use]
    pub fn with_checkpoint_period(mut self, frames: u64) -> Self {
        self.journal.schedule.set_period(frames, self.journal.frame);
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

    /// Changes the limits on a frame. The reader needs the same ones.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.tick.blocks.codec.limits = limits;
        self
    }

    /// The registry that takes the next frame's inputs. Whatever is sent to it is an input, marked
    /// or not, and the next tick reads it after the events that the game sent itself.
    pub fn inputs(&mut self) -> &mut S::Events {
        &mut self.inputs
    }

    /// Runs one frame: it records the inputs, swaps, ticks, and records the frame's events.
    ///
    /// # Errors
    ///
    /// [`Panicked`](RecordingError::Panicked) from a panic until the next [`load`](Self::load) or
    /// [`restart`](Self::restart). With any other error the tick has run, and the game can go on:
    ///
    /// | cause | what follows |
    /// |---|---|
    /// | the file's writer failed | The file ends there. Memory is still kept. |
    /// | the frame's events cannot be encoded, or are over a limit | A replay runs it, but cannot check it. |
    /// | the same for its inputs | A replay goes on from the next checkpoint, which comes early. |
    /// | a checkpoint cannot be taken | It is tried again, with no further error until one succeeds. |
    /// | the tick swapped | A replay does the same. |
    /// | `inputs()` was swapped | Its events are delivered, unless a second swap dropped them. |
    /// | an input is transient | It is dropped. |
    pub fn step(&mut self) -> Result<(), RecordingError> {
        self.check_intact()?;
        self.is_intact = false;
        if self.journal.schedule.is_due(self.journal.frame) {
            self.checkpoint();
        }

        let Self { game, inputs, tick, journal, .. } = self;
        tick.clear();
        tick.blocks.is_off = journal.is_paused;
        if let Err(misuse) = tick.take_inputs(inputs, &mut game.events) {
            journal.fail_frame(journal.frame, misuse);
        }
        journal.begin_frame(tick.blocks.record());
        tick.begin(&mut game.events);
        game.state.tick(&mut game.events);
        journal.end_frame(tick.end(&mut game.events).and_then(|()| tick.blocks.record()));

        self.is_intact = true;
        self.journal.take_failure()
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
        self.journal.frame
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
        self.check_intact()?;
        let mut stored = Vec::new();
        (self.game.store_checked(self.tick.codec(), Some(&self.inputs), &mut stored))
            .map_err(RecordingError::Store)?;
        Ok(pack(&stored))
    }

    /// Goes on from a save, through [`restore`](Simulation::restore). The inputs that waited in it
    /// replace those that wait now.
    ///
    /// # Errors
    ///
    /// [`Load`](RecordingError::Load), with the cause, if the save is damaged or this build cannot
    /// read it. Nothing has changed then. A failure to record the load comes from the next `step`.
    pub fn load(&mut self, save: &[u8]) -> Result<(), RecordingError> {
        let contents = unpack(save).map_err(RecordingError::Load)?;
        let Stored { game, inputs, .. } =
            Stored::read(self.tick.codec(), &contents).map_err(RecordingError::Load)?;
        self.leave_state();
        self.game.restore(game);
        self.inputs = inputs.unwrap_or_default();
        self.checkpoint();
        self.is_intact = true;
        Ok(())
    }

    /// Starts a new game, with no events or inputs but those of its [`start`](Simulation::start).
    /// All of the state is replaced, `serde(skip)` fields too.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new). Nothing has changed then.
    pub fn restart(&mut self, state: S) -> Result<(), RecordingError> {
        let (game, stored) = start(state, &mut self.tick, self.journal.frame)?;
        self.leave_state();
        (self.game, self.inputs) = (game, Box::default());
        self.journal.checkpoint(Ok(&stored));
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
        (self.game.store_checked(self.tick.codec(), None, &mut self.stored))
            .map_err(RecordingError::Store)?;
        let header = Header::new(self.tick.codec().schema(), metadata, self.journal.frame);
        self.journal.start_file(Box::new(writer), &header, &self.stored)
    }

    /// Ends the file of [`record_to`](Self::record_to), if there is one, with the state for a replay
    /// to check. The game can go on. Dropping the runner does the same, but cannot return an error.
    ///
    /// # Errors
    ///
    /// If the writer fails, or for any failure that `step` has not returned yet, such as a state that
    /// cannot be stored.
    pub fn finish(&mut self) -> Result<(), RecordingError> {
        self.close_stretch();
        self.journal.end_file();
        self.journal.take_failure()
    }

    /// A handle that writes the play that is in memory, from a panic hook or from another thread.
    #[must_use]
    pub fn reporter(&self) -> Reporter {
        self.journal.reporter.clone()
    }

    pub(super) fn codec(&self) -> &FrameCodec<S::Events> {
        self.tick.codec()
    }

    pub(super) fn intact_game(&self) -> Result<&Game<S>, RecordingError> {
        self.check_intact().map(|()| &self.game)
    }

    pub(super) fn resume(&mut self, game: Game<S>) {
        self.close_stretch();
        self.is_intact = false;
        self.journal.jump_and_pause();
        self.game.restore(game);
        self.inputs.reset();
        self.is_intact = true;
    }

    fn check_intact(&self) -> Result<(), RecordingError> {
        if self.is_intact { Ok(()) } else { Err(RecordingError::Panicked) }
    }

    fn checkpoint(&mut self) {
        // Reading it back takes several times as long, which a shipped game cannot spare.
        let store = if cfg!(debug_assertions) { Game::store_checked } else { Game::store };
        let stored = store(&self.game, self.tick.codec(), None, &mut self.stored);
        self.journal.checkpoint(stored.map(|()| self.stored.as_slice()));
    }

    fn leave_state(&mut self) {
        self.close_stretch();
        self.is_intact = false;
        self.journal.jump();
    }

    fn close_stretch(&mut self) {
        if self.is_intact && self.journal.has_open_stretch() {
            match self.game.store(self.tick.codec(), None, &mut self.stored) {
                Ok(()) => self.journal.close_stretch(&self.stored),
                Err(error) => self.journal.fail_checkpoint(error),
            }
        }
    }
}

/// A new game with its first checkpoint.
fn start<S: Simulation>(
    state: S,
    tick: &mut TickEvents<S::Events>,
    frame: u64,
) -> Result<(Game<S>, Vec<u8>), RecordingError> {
    let game = Game::start(state, tick).map_err(|error| RecordingError::Frame { frame, error })?;
    let mut stored = Vec::new();
    game.store_checked(tick.codec(), None, &mut stored).map_err(RecordingError::Store)?;
    Ok((game, stored))
}

impl<S: Simulation> Drop for Runner<S> {
    fn drop(&mut self) {
        // A second panic, from the game's `Serialize`, would abort.
        self.is_intact &= !thread::panicking();
        drop(self.finish());
    }
}

impl<S: Simulation> Debug for Runner<S> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Runner").field("frame", &self.frame()).finish_non_exhaustive()
    }
}
