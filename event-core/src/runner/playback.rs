use alloc::collections::BTreeMap;
use core::fmt::{self, Debug, Formatter};
use core::ops::Range;
use std::io::{Read, Seek};

use super::game::Game;
use super::simulation::Simulation;
use super::stored::{ComparedEvents, Loaded, StoredGame};
use super::tick_events::TickEvents;
use crate::encoding::limits::Limits;
use crate::frames::routes::{Routes, find_routes};
use crate::record::feed::{check_no_checkpoint_needed, feed_frame};
use crate::record::file::{FileReader, RecordKind};
use crate::record::{Checkpoint, CheckpointKind, RecordingError};
use crate::registry::Registry;
use crate::saving::save::saveable::checked_json;
use crate::state::save_file::unpack;

/// Plays a recording through a [`Simulation`], and checks that the game still does what it did.
///
/// It compares each frame's events, and the state at each periodic checkpoint and at the end. Only
/// the events and the fields that both builds have are compared. The order of a
/// [map or a hash set](crate::manual::rollback#maps-and-sets) does not count unless its type is known to
/// keep one, and all NaNs are one value.
///
/// # List every difference
///
/// ```
/// # use event_core::{Playback, RecordingError, Runner, Simulation};
/// # event_core::events!(<>);
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Game { height: i32, #[serde(skip)] gravity: i32 }
///
/// impl Simulation for Game {
///     type Events = Events;
///     fn tick(&mut self, _: &mut Events) { self.height -= self.gravity }
///     fn restore(&mut self, saved: Self) { self.height = saved.height }
/// }
///
/// let mut runner = Runner::new(Game { height: 0, gravity: 1 })?;
/// (0..1000).try_for_each(|_| runner.step())?;
/// let file = runner.reporter().write_to(Vec::new(), &[])?;
///
/// let mut playback = Playback::new(Game { height: 0, gravity: 2 }, file.as_slice())?;
/// let mut differences = Vec::new();
/// loop {
///     match playback.step() {
///         Ok(true) => {}
///         Ok(false) => break,
///         Err(RecordingError::Mismatch(mismatch)) => differences.push(mismatch.to_string()),
///         Err(error) => return Err(error),
///     }
/// }
/// assert_eq!(differences, ["the state before frame 600 differs at `height`: recorded -600, but got -1200"]);
/// # Ok::<(), RecordingError>(())
/// ```
pub struct Playback<S: Simulation, Rd> {
    game: Game<S>,
    tick: TickEvents<S::Events>,
    file: FileReader<Rd>,
    routes: Box<Routes>,
    hand_written: Option<HandWritten>,
    bad_start: Option<BadStart>,
    /// It is `false` while the state changes, and so stays after a panic.
    is_intact: bool,
    /// Whether a frame was not run with its inputs, so that the state is not the recorded game's until the
    /// next jump or seek.
    has_missed_frame: bool,
    skipped: u64,
    scratch: Vec<u8>,
}

/// What the first `step` has to say or to do, if the first checkpoint did not open.
enum BadStart {
    /// It is over a limit, which `with_limits` may still raise.
    OverLimit(Checkpoint),
    /// The playback starts at a later checkpoint, for this reason.
    PassedOver(RecordingError),
}

/// For a file from a `Recorder` or a `FlightRecorder`, whose states only their game can read.
struct HandWritten {
    /// The contents of a checkpoint before the first frame.
    start: Vec<u8>,
    /// Whether a frame has shown that the loop recorded at the end of its ticks.
    records_late: bool,
}

impl<S: Simulation, Rd: Read> Playback<S, Rd> {
    /// Opens a recording, and [restores](Simulation::restore) its first state into `state`.
    ///
    /// The file of a hand-written loop has no state that it can read. It is played from `state`, after
    /// [`start`](Simulation::start). Its inputs are the events marked `input`,
    /// and a frame passes if it matches the start or the end of its tick.
    ///
    /// # Errors
    ///
    /// If the header or the first state cannot be read, or with the compatibility report if this
    /// build's events cannot read the recording's. [`StartsInMidGame`](RecordingError::StartsInMidGame)
    /// for the file of a hand-written loop that does not begin at frame 0.
    ///
    /// In two cases the first `step` returns the error instead. A first state that is over a limit waits
    /// for [`with_limits`](Self::with_limits). A crash report whose first state does not open starts at a
    /// later one that does.
    pub fn new(state: S, reader: Rd) -> Result<Self, RecordingError> {
        Self::open(state, reader, false)
    }

    /// Opens a recording that may hold events that this build lacks. They are passed over, and inputs
    /// among them are counted in [`skipped`](Self::skipped).
    /// A checkpoint that holds one still needs a [stub](crate::save#transient-events) for it.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), but for those events.
    pub fn skipping_unknown(state: S, reader: Rd) -> Result<Self, RecordingError> {
        Self::open(state, reader, true)
    }

    fn open(state: S, reader: Rd, skips_unknown: bool) -> Result<Self, RecordingError> {
        let (mut tick, mut file) = (TickEvents::new()?, FileReader::open(reader)?);
        let routes =
            find_routes(&file.header.schema, tick.codec().schema(), &|_| true, skips_unknown)
                .map_err(RecordingError::Incompatible)?;
        if file.next_kind()?.is_none() {
            // The first record is damaged, so there is no telling which state the file starts from.
            file.next_entry()?;
        }
        let first = file.next_checkpoint()?.filter(|first| first.kind != CheckpointKind::Manual);
        let (game, hand_written) = match (&first, file.frames()) {
            (Some(_), _) => (Game::without_start(state), None),
            (None, 0) => {
                let game = Game::start(state, &mut tick).map_err(|error| file.in_frame(error))?;
                let mut start = Vec::new();
                game.live(tick.codec()).store(&mut start, None).map_err(RecordingError::Store)?;
                (game, Some(HandWritten { start, records_late: false }))
            }
            (None, frame) => return Err(RecordingError::StartsInMidGame { frame }),
        };
        let mut playback = Self {
            game,
            tick,
            file,
            routes,
            hand_written,
            bad_start: None,
            is_intact: true,
            has_missed_frame: false,
            skipped: 0,
            scratch: Vec::new(),
        };
        first.map_or(Ok(()), |first| playback.start_from(first)).map(|()| playback)
    }

    fn start_from(&mut self, first: Checkpoint) -> Result<(), RecordingError> {
        let Err(error) = self.restore_checkpoint(&first) else { return Ok(()) };
        self.bad_start = Some(match error {
            RecordingError::Checkpoint { error, .. } if error.limit().is_some() => {
                BadStart::OverLimit(first)
            }
            // A release build does not read back each periodic checkpoint, so one alone may be at fault.
            _ if first.kind == CheckpointKind::Periodic && self.restore_any_later() => {
                BadStart::PassedOver(error)
            }
            _ => return Err(error),
        });
        Ok(())
    }

    fn restore_any_later(&mut self) -> bool {
        loop {
            match self.file.next_checkpoint() {
                Ok(Some(checkpoint)) if self.restore_checkpoint(&checkpoint).is_ok() => {
                    return true;
                }
                Ok(Some(_)) => {}
                Ok(None) if self.file.next_frame().is_ok_and(|has_frame| has_frame) => {}
                _ => return false,
            }
        }
    }

    /// Runs the next frame, after any load or restart that came before it, or returns `false` at the
    /// end. A frame whose tick never ended runs too, so a recorded panic happens again.
    ///
    /// # Errors
    ///
    /// | error | the next call |
    /// |---|---|
    /// | [`Mismatch`](RecordingError::Mismatch) in a frame's events | runs the frame after it |
    /// | `Mismatch` in a state | runs the frame that this call did not, with the game's own state |
    /// | the frame's inputs were [`Refused`](RecordingError::Refused), or cannot be decoded | runs the frame after it |
    /// | a periodic [`Checkpoint`](RecordingError::Checkpoint) does not open | runs the frame that this call did not |
    /// | the file is truncated or corrupt here, or a second recording follows its end | returns `false` |
    ///
    /// After a panic it returns [`Stopped`](RecordingError::Stopped) until a seek, unless a load or a
    /// restart comes next in the recording.
    pub fn step(&mut self) -> Result<bool, RecordingError> {
        match self.bad_start.take() {
            Some(BadStart::OverLimit(first)) => self.restore_checkpoint(&first)?,
            Some(BadStart::PassedOver(error)) => return Err(error),
            None => {}
        }
        if self.file.is_stopped() {
            return Ok(false);
        }
        while let Some(checkpoint) = self.file.next_checkpoint()? {
            match checkpoint.kind {
                CheckpointKind::Jump => self.restore_checkpoint(&checkpoint)?,
                CheckpointKind::Periodic if self.is_intact => self.compare_state(&checkpoint)?,
                _ => {}
            }
        }
        if !self.is_intact && self.file.next_kind()? != Some(RecordKind::End) {
            return Err(RecordingError::Stopped);
        }
        if !self.file.next_frame()? {
            return self.file.check_alone().map(|()| false);
        }
        match self.hand_written {
            Some(_) => self.play_hand_written()?,
            None => self.play()?,
        }
        Ok(true)
    }

    fn play(&mut self) -> Result<(), RecordingError> {
        self.send_inputs()?;
        self.run_frame(|_, _, _, _| {})?;
        // Where only the frame's events are missing, the next checkpoint checks what they did.
        if self.file.is_unfinished() || self.file.packet().is_err() {
            return Ok(());
        }
        self.compare_events()
    }

    fn play_hand_written(&mut self) -> Result<(), RecordingError> {
        check_no_checkpoint_needed(self.tick.codec(), &self.routes, &self.file, &self.game.events)
            .inspect_err(|_| self.is_intact = false)?;
        // The recorded game ran this tick even if its inputs are lost.
        let sent = self.send_inputs();
        let mut at_start = Ok(());
        self.run_frame(|tick, file, routes, scratch| {
            at_start = compare_events(tick, file, routes, scratch);
        })?;
        sent?;
        let Err(at_start) = at_start else { return Ok(()) };
        let at_end = self.compare_events();
        match &mut self.hand_written {
            Some(HandWritten { records_late, .. }) if *records_late || at_end.is_ok() => {
                *records_late = true;
                at_end
            }
            _ => Err(at_start),
        }
    }

    fn send_inputs(&mut self) -> Result<(), RecordingError> {
        let skipped = feed_frame(
            &mut self.tick.blocks.codec,
            &self.routes,
            &self.file,
            true,
            &mut *self.game.events,
        )
        .inspect_err(|_| self.has_missed_frame = true)?;
        self.skipped = self.skipped.saturating_add(skipped);
        Ok(())
    }

    fn run_frame(
        &mut self,
        before_tick: impl FnOnce(&mut TickEvents<S::Events>, &FileReader<Rd>, &Routes, &mut Vec<u8>),
    ) -> Result<(), RecordingError> {
        self.is_intact = false;
        let Self { game, tick, file, routes, scratch, .. } = self;
        tick.clear();
        let ran = game.run_frame(tick, |tick| before_tick(tick, file, routes, scratch));
        self.is_intact = true;
        ran.map_err(|error| self.file.in_frame(error))
    }

    fn compare_events(&mut self) -> Result<(), RecordingError> {
        compare_events(&mut self.tick, &self.file, &self.routes, &mut self.scratch)
    }

    fn compare_state(&mut self, checkpoint: &Checkpoint) -> Result<(), RecordingError> {
        let (frame, actual) = (checkpoint.frame, self.game.live(self.tick.codec()));
        let at_checkpoint = |error| RecordingError::Checkpoint { frame, error };
        let contents = unpack(&checkpoint.state).map_err(at_checkpoint)?.contents;
        actual.store(&mut self.scratch, None).map_err(at_checkpoint)?;
        // It is read even if its bytes are the game's, so that no later seek finds that it cannot be.
        let recorded =
            StoredGame::<S>::read(self.tick.codec(), &contents).map_err(at_checkpoint)?;
        let (actual, types) =
            ((&actual, &*self.scratch), self.routes.iter().flatten().map(|it| it.index));
        // The events that were readable have been compared as frames.
        (recorded.first_difference(frame, actual, types, &[ComparedEvents::Pending]))
            .map_err(at_checkpoint)?
            .map_or(Ok(()), |mismatch| Err(mismatch.into()))
    }
}

impl<S: Simulation, Rd: Read + Seek> Playback<S, Rd> {
    /// Moves to the state before `frame`, forwards or backwards. The end of the recording is a place
    /// too, also in a file that was cut.
    ///
    /// It restores the last checkpoint at or before the frame, and runs the ticks from there. The file
    /// of a hand-written loop is run from its start. The end of a crash report lies behind its
    /// fatal tick, so a seek to there panics as the game did.
    ///
    /// # Errors
    ///
    /// [`NoSuchFrame`](RecordingError::NoSuchFrame), or the damage that lies before the frame. It has
    /// not moved then. If a tick on the way fails as in [`step`](Self::step), it moves all the same,
    /// and returns the first such error.
    pub fn seek(&mut self, frame: u64) -> Result<(), RecordingError> {
        let here = self.file.bookmark();
        match self.go_to_state_before(frame) {
            Ok(saved) => self.restore(saved),
            Err(error) => return self.file.go_to(here).map_err(Into::into).and(Err(error)),
        }
        let mut result = Ok(());
        for next in self.frame()..frame {
            result = result.and(self.step().map(drop));
            if self.frame() == next {
                break;
            }
        }
        self.game.mark_jump();
        result
    }

    /// The numbers of the recording's frames, up to its end or to any damage in its last stretch.
    ///
    /// # Errors
    ///
    /// If the reader fails.
    pub fn frame_range(&mut self) -> Result<Range<u64>, RecordingError> {
        let here = self.file.bookmark();
        let result = self.file.seek_frame(u64::MAX);
        let frames = self.file.header.first_frame..self.frame();
        self.file.go_to(here)?;
        match result {
            Err(error @ RecordingError::Io(_)) => Err(error),
            _ => Ok(frames),
        }
    }

    /// Moves the file to the last state from which `frame` can be reached, and reads that.
    fn go_to_state_before(&mut self, frame: u64) -> Result<Loaded<S>, RecordingError> {
        let checkpoint = self.file.seek_checkpoint(frame)?;
        let place = self.file.bookmark();
        self.file.skip_frames(frame.saturating_sub(place.frame()))?;
        if self.frame() != frame {
            return Err(RecordingError::NoSuchFrame { frame, nearest: self.frame() });
        }
        if let Some(HandWritten { start, .. }) = &self.hand_written {
            self.file.seek_frame(0)?;
            let stored =
                StoredGame::read(self.tick.codec(), start).map_err(RecordingError::Store)?;
            return Ok(stored.loaded);
        }
        self.file.go_to(place)?;
        read(&self.tick, &checkpoint.ok_or(RecordingError::Corrupt { frames: place.frame() })?)
    }
}

impl<S: Simulation, Rd> Playback<S, Rd> {
    /// Changes the limits on a frame and on a checkpoint, as [`Runner::with_limits`](crate::Runner::with_limits) does.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        let limits = limits.or(Limits::FOR_RECORDINGS);
        (self.tick.blocks.codec.limits, self.file.limits) = (limits, limits);
        if let Some(BadStart::OverLimit(first)) = &self.bad_start
            && let Ok(loaded) = read(&self.tick, first)
        {
            self.restore(loaded);
        }
        self
    }

    fn restore_checkpoint(&mut self, checkpoint: &Checkpoint) -> Result<(), RecordingError> {
        // Without this state, the frames after it mean nothing.
        self.is_intact = false;
        read(&self.tick, checkpoint).map(|loaded| self.restore(loaded))
    }

    fn restore(&mut self, saved: Loaded<S>) {
        (self.is_intact, self.bad_start, self.has_missed_frame) = (false, None, false);
        self.game.restore(saved);
        self.is_intact = true;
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

    /// The number of the next frame. A recording need not start at 0.
    #[must_use]
    pub fn frame(&self) -> u64 {
        self.file.frames()
    }

    /// A save of the game as it is now, with the events on their way. To play on from here, give it to
    /// [`Runner::from_save`](crate::Runner::from_save).
    ///
    /// # Errors
    ///
    /// As for [`Runner::save`](crate::Runner::save). [`Stopped`](RecordingError::Stopped) after a panic, a
    /// frame that could not be run or a jump that did not open, until the next jump or seek.
    pub fn save(&self) -> Result<Vec<u8>, RecordingError> {
        if !self.is_intact || self.has_missed_frame {
            return Err(RecordingError::Stopped);
        }
        let game = self.game.live(self.tick.codec());
        (checked_json(game.codec.schema()).and_then(|_| game.save(self.frame(), None)))
            .map_err(RecordingError::Store)
    }

    /// How many inputs were passed over because this build lacks their type, in all the frames that it
    /// has run. In the file of a hand-written loop, other such events count too.
    #[must_use]
    pub fn skipped(&self) -> u64 {
        self.skipped
    }

    /// The named values that the recording was started with.
    #[must_use]
    pub fn metadata(&self) -> &BTreeMap<String, String> {
        &self.file.header.metadata
    }
}

/// Compares the events that `tick` has taken with those of the frame that was read last.
fn compare_events<R: Registry, Rd>(
    tick: &mut TickEvents<R>,
    file: &FileReader<Rd>,
    routes: &Routes,
    scratch: &mut Vec<u8>,
) -> Result<(), RecordingError> {
    let recorded = file.packet()?.ok_or(RecordingError::NothingToVerify)?;
    tick.blocks.compare(routes, (file.frames() - 1, recorded), scratch)
}

fn read<S: Simulation>(
    tick: &TickEvents<S::Events>,
    checkpoint: &Checkpoint,
) -> Result<Loaded<S>, RecordingError> {
    Loaded::read(tick.codec(), &checkpoint.state)
        .map(|(loaded, _)| loaded)
        .map_err(|error| RecordingError::Checkpoint { frame: checkpoint.frame, error })
}

impl<S: Simulation, Rd> Debug for Playback<S, Rd> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Playback").field("frame", &self.frame()).finish_non_exhaustive()
    }
}
