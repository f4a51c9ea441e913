//! The `Playback`, which replays a recording and checks the game against it.

use alloc::collections::BTreeMap;
use core::fmt::{self, Debug, Formatter};
use core::ops::Range;
use std::io::{Read, Seek};

use super::game::Game;
use super::simulation::Simulation;
use super::stored::{ComparedEvents, Loaded, StoredGame};
use super::tick_events::TickEvents;
use crate::encoding::error::CodecError;
use crate::encoding::limits::Limits;
use crate::frames::routes::{Routes, find_routes, routed_types};
use crate::mismatch::Mismatch;
use crate::record::feed::{check_no_checkpoint_needed, feed_frame};
use crate::record::file::{FileReader, RecordKind};
use crate::record::{Checkpoint, CheckpointKind, RecordingError};
use crate::registry::Registry;
use crate::saving::save::saveable::checked_json;
use crate::schema::Schema;
use crate::state::save_file::unpack;

/// Plays a recording through a [`Simulation`], and checks that the game still does what it did.
///
/// It compares each frame's events with the recorded ones, and compares the state at each periodic checkpoint
/// and at the end. Only the events and the fields that both the recording and this build have are compared.
/// The order of a [map or a hash set](crate::manual::rollback#maps-and-sets) is ignored, unless its type is
/// known to keep an order. All NaNs count as equal.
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
    /// Extra data for playing a file that a `Recorder` or a `FlightRecorder` wrote. It is `None` if a runner
    /// wrote the file.
    hand_written: Option<HandWritten>,
    bad_start: Option<BadStart>,
    /// Whether the game's state is usable. It is `false` while the state changes, so a panic leaves it
    /// `false`. So does a checkpoint that could not be restored.
    is_intact: bool,
    /// Whether a frame's inputs could not be sent. The state may then differ from the recorded game's until
    /// the next seek, or the next load or restart in the recording.
    has_missed_frame: bool,
    /// How many events were skipped because this build lacks their type.
    skipped: u64,
    scratch: Vec<u8>,
}

/// Why the recording's first checkpoint was not restored. The first call of `step` tries that checkpoint
/// again, or returns the error.
enum BadStart {
    /// This checkpoint is over a limit. It is tried again, since `with_limits` may still raise that limit.
    OverLimit(Checkpoint),
    /// The checkpoint failed with this error, so the playback starts at a later checkpoint.
    PassedOver(RecordingError),
}

/// What a playback needs for a file that a hand-written loop wrote with a `Recorder` or a `FlightRecorder`.
/// The checkpoints of such a file are in the game's own format, so a playback cannot read them.
struct HandWritten {
    /// The game as it was before the first frame, stored like a checkpoint. Every seek starts from here.
    start: Vec<u8>,
    /// Whether the game's own loop, which wrote the file, is known to have recorded each frame after its
    /// tick, and not before. This is set once a recorded frame matches the events at the end of a tick but
    /// not those at its start.
    records_late: bool,
}

impl<S: Simulation, Rd: Read> Playback<S, Rd> {
    /// Opens a recording, and [restores](Simulation::restore) its first state into `state`.
    ///
    /// A file that a hand-written loop wrote with a `Recorder` has no state that a playback can read. Such a
    /// file is played from `state`, after a call of [`start`](Simulation::start). Its inputs are the events
    /// whose types are marked `input`. A recorded frame passes the check if it matches the events at either
    /// the start or the end of the tick.
    ///
    /// # Errors
    ///
    /// If the header or the first state cannot be read, or if this build's events cannot read the
    /// recording's, in which case the error has the compatibility report.
    /// [`StartsInMidGame`](RecordingError::StartsInMidGame) if a hand-written loop wrote the file, and the
    /// file does not begin at frame 0.
    ///
    /// In two cases `new` succeeds, and the first `step` returns the error instead:
    ///
    /// - The first state is over a limit. You can raise the limit with [`with_limits`](Self::with_limits)
    ///   before that step.
    /// - The first state of a crash report cannot be read, but a later one can. The playback then starts at
    ///   the later one.
    pub fn new(state: S, reader: Rd) -> Result<Self, RecordingError> {
        Self::open(state, reader, false)
    }

    /// Opens a recording that may have types of event that this build lacks. Such events are skipped, and the
    /// inputs among them are counted in [`skipped`](Self::skipped). If a checkpoint holds such an event, this
    /// build still needs a [stub](crate::save#transient-events) for its type: a transient event with the same
    /// name.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), except that an unknown type of event is not an error.
    pub fn skipping_unknown(state: S, reader: Rd) -> Result<Self, RecordingError> {
        Self::open(state, reader, true)
    }

    fn open(state: S, reader: Rd, skips_unknown: bool) -> Result<Self, RecordingError> {
        let mut tick = TickEvents::new()?;
        let (file, routes, first) = open_file(reader, tick.codec().schema(), skips_unknown)?;
        let (game, hand_written) = if first.is_some() {
            (Game::without_start(state), None)
        } else {
            let game = match Game::start(state, &mut tick) {
                Ok(game) => game,
                Err(error) => return Err(file.in_frame(error)),
            };
            let mut start = Vec::new();
            game.live(tick.codec()).store(&mut start, None).map_err(RecordingError::Store)?;
            (game, Some(HandWritten { start, records_late: false }))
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
        if let Some(first) = first {
            playback.start_from(first)?;
        }
        Ok(playback)
    }

    /// Restores the recording's first checkpoint. If that fails but the playback may still be able to run,
    /// the failure is kept in `bad_start` and not returned.
    fn start_from(&mut self, first: Checkpoint) -> Result<(), RecordingError> {
        let Err(error) = self.restore_checkpoint(&first) else { return Ok(()) };
        self.bad_start = Some(match error {
            RecordingError::Checkpoint { error, .. } if error.limit().is_some() => {
                BadStart::OverLimit(first)
            }
            // A release build does not check that every periodic checkpoint that it takes would load. So this
            // one may be the only bad one, and a later one may load.
            _ if first.kind == CheckpointKind::Periodic && self.restore_any_later() => {
                BadStart::PassedOver(error)
            }
            _ => return Err(error),
        });
        Ok(())
    }

    /// Reads on until it finds a checkpoint that can be restored, and restores it. Returns `false` if there
    /// is none.
    fn restore_any_later(&mut self) -> bool {
        loop {
            match self.file.next_checkpoint() {
                Ok(Some(checkpoint)) if self.restore_checkpoint(&checkpoint).is_ok() => {
                    return true;
                }
                Ok(Some(_)) => {}
                Ok(None) if matches!(self.file.next_frame(), Ok(true)) => {}
                _ => return false,
            }
        }
    }

    /// Runs the next frame and returns `true`, or returns `false` at the end of the recording. If the
    /// recorded game was loaded or restarted before this frame, that state is restored first. A frame whose
    /// tick never ended in the recorded game runs too, so a recorded panic happens again.
    ///
    /// # Errors
    ///
    /// | error | what the next call does |
    /// |---|---|
    /// | [`Mismatch`](RecordingError::Mismatch) in a frame's events | runs the following frame |
    /// | `Mismatch` in the state, which is compared before a frame runs | runs that frame, from the game's own state and not the recorded one |
    /// | the frame's inputs were [`Refused`](RecordingError::Refused), or cannot be decoded | runs the following frame |
    /// | a periodic [`Checkpoint`](RecordingError::Checkpoint) cannot be read | runs the frame after that checkpoint |
    /// | the file is truncated or corrupt here, or a second recording follows its end | returns `false` |
    ///
    /// After a tick has panicked, `step` returns [`Stopped`](RecordingError::Stopped) until you seek, unless
    /// a load or a restart comes next in the recording.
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
            self.file.check_alone()?;
            return Ok(false);
        }
        match self.hand_written {
            Some(_) => self.play_hand_written()?,
            None => self.play()?,
        }
        Ok(true)
    }

    /// Runs the frame that was just read from a runner's file, and compares its events with the recorded
    /// ones.
    fn play(&mut self) -> Result<(), RecordingError> {
        self.send_inputs()?;
        self.run_frame(|_, _, _, _| {})?;
        // If the recording has this frame's inputs but not its events, there is nothing to compare. The next
        // checkpoint still checks what the frame did to the state.
        if self.file.is_unfinished() || self.file.packet().is_err() {
            return Ok(());
        }
        self.compare_events()
    }

    /// Runs the frame that was just read from a file that a game's own loop wrote with a recorder. The loop
    /// may have recorded before or after its tick, so the frame passes if it matches the events at either
    /// point.
    fn play_hand_written(&mut self) -> Result<(), RecordingError> {
        let (codec, events) = (self.tick.codec(), &self.game.events);
        if let Err(error) = check_no_checkpoint_needed(codec, &self.routes, &self.file, events) {
            self.is_intact = false;
            return Err(error);
        }
        // The recorded game ran this tick, so run it even if its inputs cannot be sent. That error is
        // returned afterwards.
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
        let fed = feed_frame(
            &mut self.tick.blocks.codec,
            &self.routes,
            &self.file,
            true,
            &mut *self.game.events,
        );
        self.has_missed_frame |= fed.is_err();
        self.skipped = self.skipped.saturating_add(fed?);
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
        match self.state_difference(checkpoint) {
            Ok(None) => Ok(()),
            Ok(Some(mismatch)) => Err(mismatch.into()),
            Err(error) => Err(RecordingError::Checkpoint { frame: checkpoint.frame, error }),
        }
    }

    fn state_difference(
        &mut self,
        checkpoint: &Checkpoint,
    ) -> Result<Option<Mismatch>, CodecError> {
        let actual = self.game.live(self.tick.codec());
        let contents = unpack(&checkpoint.state)?.contents;
        actual.store(&mut self.scratch, None)?;
        // Decode the checkpoint even if its bytes equal the game's. A checkpoint that cannot be decoded is
        // then reported here, and not only by a later seek.
        let recorded = StoredGame::<S>::read(self.tick.codec(), &contents)?;
        let actual = (&actual, &*self.scratch);
        let types = routed_types(&self.routes);
        // Of the events, only the pending ones are compared. The readable ones were already compared when
        // their frame ran.
        recorded.first_difference(checkpoint.frame, actual, types, &[ComparedEvents::Pending])
    }
}

impl<S: Simulation, Rd: Read + Seek> Playback<S, Rd> {
    /// Moves forwards or backwards to the state before `frame`. You can also seek to the end of the
    /// recording, even if the file was truncated.
    ///
    /// It restores the last checkpoint at or before the frame, and runs the ticks from there. A file that a
    /// hand-written loop wrote is run from its start. The end of a crash report comes after the tick that
    /// crashed, so a seek to that end panics as the game did.
    ///
    /// If the game was loaded or restarted just before `frame`, a seek gives the state after that jump. A
    /// [`step`](Self::step) that arrives at the same frame number still shows the state before the jump, which
    /// the next step makes.
    ///
    /// # Errors
    ///
    /// [`NoSuchFrame`](RecordingError::NoSuchFrame) if `frame` is outside the recording, or the error for any
    /// damage that keeps the playback from reaching it. The playback has not moved then. If a frame on the
    /// way fails as it would in [`step`](Self::step), the playback still moves, and the first such error is
    /// returned.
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
        // `EventReader`s that are kept outside the game's state must skip the events of the frames that the
        // seek ran.
        self.game.mark_jump();
        result
    }

    /// Returns the range of the recording's frame numbers. If the file is damaged after the last checkpoint
    /// that can be found, the range ends at the damage.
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

    /// Moves the file to the last checkpoint at or before `frame`, and returns the game in that checkpoint.
    /// If a `Recorder` or a `FlightRecorder` wrote the file, it moves to the start and returns the game as it
    /// was there. Fails if the recording does not reach `frame`.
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
        // If this checkpoint cannot be read, the frames after it must not run on the old state.
        self.is_intact = false;
        self.restore(read(&self.tick, checkpoint)?);
        Ok(())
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

    /// Returns a save of the game as it is now, including the events in its queues. To play on from here,
    /// give the save to [`Runner::from_save`](crate::Runner::from_save).
    ///
    /// # Errors
    ///
    /// As for [`Runner::save`](crate::Runner::save). [`Stopped`](RecordingError::Stopped) if a tick has
    /// panicked, a frame could not be run, or a recorded load or restart could not be restored. That lasts
    /// until the next seek, or the next load or restart in the recording.
    pub fn save(&self) -> Result<Vec<u8>, RecordingError> {
        if !self.is_intact || self.has_missed_frame {
            return Err(RecordingError::Stopped);
        }
        let game = self.game.live(self.tick.codec());
        (checked_json(game.codec.schema()).and_then(|_| game.save(self.frame(), None)))
            .map_err(RecordingError::Store)
    }

    /// How many inputs were skipped because this build lacks their type, in all the frames that this playback
    /// has run. If a hand-written loop wrote the file, all events of such types count, and not only inputs.
    #[must_use]
    pub fn skipped(&self) -> u64 {
        self.skipped
    }

    /// The names and values that were given as metadata when the recording was started.
    #[must_use]
    pub fn metadata(&self) -> &BTreeMap<String, String> {
        &self.file.header.metadata
    }
}

/// Opens a recording for a build whose events have the schema `own`. Returns the file, the routes of its
/// events, and the checkpoint to start from. There is no such checkpoint if a hand-written loop wrote the file.
fn open_file<Rd: Read>(
    reader: Rd,
    own: &Schema,
    skips_unknown: bool,
) -> Result<OpenedFile<Rd>, RecordingError> {
    let mut file = FileReader::open(reader)?;
    let routes = find_routes(&file.header.schema, own, &|_| true, skips_unknown)
        .map_err(RecordingError::Incompatible)?;
    if file.next_kind()?.is_none() {
        // The first record is damaged, so the state that the file starts from is unknown. Reading the record
        // returns the error that describes the damage.
        file.next_entry()?;
    }
    let first = file.next_checkpoint()?.filter(|first| first.kind != CheckpointKind::Manual);
    if first.is_none() && file.frames() > 0 {
        return Err(RecordingError::StartsInMidGame { frame: file.frames() });
    }
    Ok((file, routes, first))
}

type OpenedFile<Rd> = (FileReader<Rd>, Box<Routes>, Option<Checkpoint>);

/// Compares the events that `tick` has encoded with the frame that was last read from `file`.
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
    match Loaded::read(tick.codec(), &checkpoint.state) {
        Ok((loaded, _)) => Ok(loaded),
        Err(error) => Err(RecordingError::Checkpoint { frame: checkpoint.frame, error }),
    }
}

impl<S: Simulation, Rd> Debug for Playback<S, Rd> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Playback").field("frame", &self.frame()).finish_non_exhaustive()
    }
}
