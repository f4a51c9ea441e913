//! The `Rollback`, which runs frames as guesses, and records them once they are confirmed.

use alloc::collections::VecDeque;
use core::fmt::{self, Debug, Formatter};
use core::hash::Hash;
use core::mem;

use super::effects::{Effects, Feed};
use super::fork::Fork;
use super::game::{FrameLog, Game};
use super::inputs::Inputs;
use super::journal::{Continuity, Journal};
use super::kept_games::KeptGames;
use super::live::Runner;
use super::reporter::Reporter;
use super::simulation::Simulation;
use crate::access::Reads;
use crate::delivery::EffectGate;
use crate::encoding::error::CodecError;
use crate::record::RecordingError;
use crate::record::file::RecordKind;
use crate::registry::CloneRegistry;

/// The most frames that may wait to be confirmed. That is about four seconds, at 60 frames a second.
const MAX_GUESSES: usize = 256;

/// A [`Runner`] whose latest frames are *guesses*, which can be taken back until they are *confirmed*.
///
/// It does no networking. The crate `event-ggrs` drives a `Rollback` with ggrs.
///
/// It keeps a copy of the game for each guess, so the state and every event must be `Clone`. At most 256
/// frames may wait to be confirmed. Only confirmed frames are written to the runner's file, with exactly the
/// bytes that a plain runner writes for the same inputs. A crash report also has the guesses.
///
/// # Correct a wrong guess
///
/// ```
/// use event_core::{Rollback, Runner, Simulation, prelude::*};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Event, Clone, Serialize, Deserialize)]
/// struct Walk(u32);
/// events!(<Walk>);
///
/// #[derive(Clone, Default, Serialize, Deserialize)]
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
/// let mut game = Rollback::new(Runner::new(Game::default())?);
/// game.inputs().send(Walk(1)); // A guess at what the other player did.
/// game.step()?;
///
/// game.rewind(0)?; // The real input has come, and it was another.
/// game.inputs().send(Walk(5));
/// game.step()?;
/// game.confirm(0)?;
/// assert_eq!((game.frame(), game.state().position), (1, 5));
/// assert!(game.rewind(0).is_err());
/// # Ok::<(), event_core::RecordingError>(())
/// ```
pub struct Rollback<S: Simulation> {
    /// Holds the game as it is after the last confirmed frame, and records the confirmed frames. Its own
    /// `step` is never called.
    runner: Runner<S>,
    /// The game after each frame that is not confirmed, oldest first.
    guesses: VecDeque<Box<Game<S>>>,
    /// Games that are not needed any more, kept so that later copies can reuse their allocations.
    spare: Vec<Box<Game<S>>>,
    inputs: Inputs<S::Events>,
    /// For each `Effects` handle that the user was given, a second handle through which this `Rollback` fills
    /// it.
    feeds: Vec<Box<dyn Feed<S::Events>>>,
    kept: KeptGames<S>,
    /// A reusable buffer for the encoded inputs or events of a frame that is being confirmed, on their way to
    /// the runner's recording.
    record: Vec<u8>,
    /// Whether the newest unconfirmed frame ran to its end. It is `false` while that frame runs, so a panic
    /// leaves it `false`.
    is_intact: bool,
}

impl<S: Simulation<Events: CloneRegistry> + Clone> Rollback<S> {
    /// Continues the runner's game, all of whose frames so far count as confirmed. The runner's file, the
    /// frames that it keeps for a crash report, its reporter and its waiting inputs all carry over.
    #[must_use]
    pub fn new(mut runner: Runner<S>) -> Self {
        // If no checkpoint lets a replay reach the current state, as just after a load, take one now. Without
        // it, the unconfirmed frames in a crash report could not be replayed.
        if runner.is_intact && runner.journal.continuity == Continuity::Broken {
            runner.checkpoint_if_due();
        }
        runner.journal.reporter().memory().guesses.forget_before(runner.frame());
        let no_inputs = runner.inputs.empty_like();
        Self {
            inputs: mem::replace(&mut runner.inputs, no_inputs),
            runner,
            guesses: VecDeque::new(),
            spare: Vec::new(),
            feeds: Vec::new(),
            kept: KeptGames::new(),
            record: Vec::new(),
            is_intact: true,
        }
    }

    /// Returns the registry that takes the next frame's inputs, like [`Runner::inputs`].
    #[inline]
    pub fn inputs(&mut self) -> &mut S::Events {
        self.inputs.lend()
    }

    /// Runs one frame as a guess, which can be taken back until it is confirmed.
    ///
    /// # Errors
    ///
    /// [`TooManyGuesses`](RecordingError::TooManyGuesses) if 256 frames wait to be confirmed, and
    /// [`Panicked`](RecordingError::Panicked) if a frame has panicked and has not been rewound. Nothing has
    /// changed then. With any other error the tick has run, as in [`Runner::step`]. Errors in writing the
    /// file or in taking a checkpoint are returned by [`confirm`](Self::confirm).
    pub fn step(&mut self) -> Result<(), RecordingError> {
        self.check_intact()?;
        if self.guesses.len() == MAX_GUESSES {
            return Err(RecordingError::TooManyGuesses { limit: MAX_GUESSES });
        }
        let frame = self.frame();
        let Runner { game: confirmed, tick, journal, .. } = &mut self.runner;

        // Copy the game. The copy is kept to rewind to, and the original runs the new frame, as in a plain
        // runner. So a `Clone` that forgets a field changes the game only at a rewind, and not in every
        // frame.
        let newest = self.guesses.back_mut().unwrap_or(confirmed);
        let copy = newest.copy_into(self.spare.pop());
        let original = mem::replace(newest, copy);
        self.guesses.push_back(original);
        let game = self.guesses.back_mut().expect("it was just added");

        self.is_intact = false;
        game.record_frame(frame, &mut self.inputs, tick, &mut GuessLog { frame, journal });
        self.feeds.iter().for_each(|feed| feed.submit(frame, &game.events));
        self.is_intact = true;
        journal.failures.take()
    }

    /// Goes back to the state before `frame`, and drops the waiting inputs. It runs no tick, so for each
    /// frame from there on, send the inputs again and call `step`. A frame that panicked can be taken back
    /// too.
    ///
    /// # Errors
    ///
    /// [`CannotRewind`](RecordingError::CannotRewind) if `frame` is already confirmed, or is later than the
    /// next frame.
    pub fn rewind(&mut self, frame: u64) -> Result<(), RecordingError> {
        let nearest = frame.clamp(self.confirmed_frames(), self.frame());
        if nearest != frame {
            return Err(RecordingError::CannotRewind { frame, nearest });
        }
        self.is_intact |= frame < self.frame();
        self.spare.extend(self.guesses.drain((frame - self.runner.frame()) as usize..));
        self.runner.journal.reporter().memory().guesses.forget_from(frame);
        self.inputs.clear();
        Ok(())
    }

    /// Makes `frame` and all earlier frames final, and records them. If `frame` has not run yet, it confirms
    /// all the frames that have, including one that panicked.
    ///
    /// # Errors
    ///
    /// If the file's writer fails or a checkpoint cannot be taken, as in [`Runner::step`]. The frames are
    /// still confirmed.
    pub fn confirm(&mut self, frame: u64) -> Result<(), RecordingError> {
        while self.runner.frame() <= frame && !self.guesses.is_empty() {
            self.runner.check_intact()?;
            self.confirm_oldest();
        }
        self.runner.journal.failures.take()
    }

    /// Makes the runner record the oldest unconfirmed frame and take over the game that this frame led to, as
    /// if the runner had run the frame itself.
    fn confirm_oldest(&mut self) {
        let frame = self.runner.frame();
        let runner = &mut self.runner;
        runner.is_intact = false;
        runner.checkpoint_if_due();
        // A frame has two records: its inputs and, unless it panicked, its events. Both stay in
        // `memory.guesses` until the journal has recorded them, so that a crash report that another thread
        // writes meanwhile misses neither.
        for index in 0..2 {
            let memory = runner.journal.reporter().memory();
            let Some(guessed) = memory.guesses.iter().nth(index) else { break };
            let kind = guessed.kind;
            self.record.clone_from(&guessed.bytes);
            drop(memory);
            runner.journal.put(kind, &mut self.record);
        }
        runner.journal.reporter().memory().guesses.forget_before(frame + 1);

        let game = self.guesses.pop_front().expect("there is a guess");
        self.spare.push(mem::replace(&mut runner.game, game));
        if self.guesses.is_empty() && !mem::replace(&mut self.is_intact, true) {
            // The frame that was just confirmed had panicked, so leave the runner's `is_intact` false, as a
            // panic in its own `step` would.
            return;
        }
        runner.is_intact = true;
        self.feeds.retain(|feed| feed.has_receiver());
        self.feeds.iter().for_each(|feed| feed.confirm(frame));
    }

    /// Returns a handle from which you take the events of type `E` as effects, such as sounds. `gate` decides
    /// when an effect is ready. A [`predicted`](EffectGate::predicted) gate plays each effect at once, and
    /// cancels it if the guess was wrong. A [`confirmed`](EffectGate::confirmed) gate waits until the
    /// effect's frame is confirmed.
    ///
    /// The handle gets the events that are readable when each tick ends, starting with the first frame that
    /// is not yet confirmed. Call this method once, keep the handle, and [`drain`](Effects::drain) it in each
    /// frame.
    pub fn effects<E, K>(&mut self, gate: EffectGate<E, K>) -> Effects<E, K>
    where
        S::Events: Reads<E>,
        E: Clone + Send + 'static,
        K: Eq + Hash + 'static,
    {
        let [effects, feed] = Effects::pair(gate);
        let finished = self.guesses.len() - usize::from(!self.is_intact);
        for (frame, game) in (self.confirmed_frames()..).zip(self.guesses.range(..finished)) {
            feed.submit(frame, &*game.events);
        }
        self.feeds.push(Box::new(feed));
        effects
    }

    /// The game's state, after the newest guess.
    #[must_use]
    pub fn state(&self) -> &S {
        &self.newest().state
    }

    /// The game's events, as the last tick left them.
    #[must_use]
    pub fn events(&self) -> &S::Events {
        &self.newest().events
    }

    /// The number of the next frame.
    #[must_use]
    pub fn frame(&self) -> u64 {
        self.runner.frame() + self.guesses.len() as u64
    }

    /// The number of the first frame that is not confirmed.
    #[must_use]
    pub fn confirmed_frames(&self) -> u64 {
        self.runner.frame()
    }

    /// The state after the last confirmed frame. Use it for anything that cannot be taken back, such as
    /// ending the match.
    #[must_use]
    pub fn confirmed_state(&self) -> &S {
        self.runner.state()
    }

    /// A copy of the game as it is now, guesses included.
    ///
    /// # Errors
    ///
    /// [`Panicked`](RecordingError::Panicked) as for `step`.
    pub fn fork(&self) -> Result<Fork<S>, RecordingError> {
        self.check_intact()?;
        Ok(Fork::of(self.newest(), &self.inputs, self.frame(), self.runner.codec().limits))
    }

    /// Returns the [`Checksum`](crate::Checksum) of the events followed by the state, as they are after the
    /// newest frame, confirmed or not.
    ///
    /// # Errors
    ///
    /// If the events or the state cannot be encoded, or [`Panicked`](RecordingError::Panicked) as for `step`.
    pub fn checksum(&self) -> Result<u64, RecordingError> {
        self.check_intact()?;
        self.newest().checksum()
    }

    /// Returns the [`Checksum`](crate::Checksum) of the events followed by the state, as they are after the
    /// last confirmed frame. This is the checksum to compare with a peer's. The call also [keeps a
    /// copy](Self::keep_confirmed) of that game.
    ///
    /// # Errors
    ///
    /// As for `checksum`.
    pub fn confirmed_checksum(&mut self) -> Result<u64, RecordingError> {
        self.runner.check_intact()?;
        self.keep_confirmed();
        self.runner.game.checksum()
    }

    /// Keeps a copy of the game as it is after the last confirmed frame. A later call of
    /// [`note_desync`](Self::note_desync), [`reporter`](Self::reporter) or [`finish`](Self::finish) adds the
    /// copy to the crash report. If two peers keep the same frames, `eventlog diff` compares their states at
    /// those frames.
    ///
    /// A copy is dropped once it is more than 256 frames old, but the newest 4 always stay, and at most 48
    /// are held.
    pub fn keep_confirmed(&mut self) {
        if self.runner.is_intact {
            self.kept.keep(self.runner.frame(), &self.runner.game);
        }
    }

    /// Adds every [kept](Self::keep_confirmed) state to the crash report, so that `eventlog diff` can name
    /// the field that differs. Call it when a peer's checksum differs from one that
    /// [`confirmed_checksum`](Self::confirmed_checksum) returned. The states that were kept at the first
    /// desync stay in the report for as long as their frames do.
    ///
    /// # Errors
    ///
    /// [`Store`](RecordingError::Store) if one of the kept states cannot be encoded.
    pub fn note_desync(&mut self) -> Result<(), RecordingError> {
        self.kept.note_desync(self.runner.codec());
        self.report_kept_states().map_err(RecordingError::Store)
    }

    /// A save of the confirmed game, for a player who joins with [`Runner::from_save`].
    ///
    /// # Errors
    ///
    /// As for [`Runner::save`].
    pub fn save(&self) -> Result<Vec<u8>, RecordingError> {
        self.runner.save()
    }

    /// Returns the runner's [reporter](Runner::reporter), whose reports also hold the guesses.
    ///
    /// Like [`note_desync`](Self::note_desync), this call adds the [kept](Self::keep_confirmed) states to the
    /// reports, since the other peer may have seen a desync that this peer has not.
    #[must_use]
    pub fn reporter(&self) -> Reporter {
        // The error can be ignored here. A state that cannot be encoded also makes checkpoints fail, and
        // `confirm` reports that.
        drop(self.report_kept_states());
        self.runner.reporter()
    }

    /// Ends the runner's file after the last confirmed frame, as [`Runner::finish`] does. If a guess has
    /// panicked, the file says so in its last frame, which is marked as refused.
    ///
    /// It also cancels the predicted effects of any frames that were rewound and not run again.
    ///
    /// # Errors
    ///
    /// As for `Runner::finish`.
    pub fn finish(&mut self) -> Result<(), RecordingError> {
        self.feeds.iter().for_each(|feed| feed.cancel_from(self.frame()));
        drop(self.report_kept_states());
        self.runner.finish()
    }

    /// Serializes the copies of the game that `keep_confirmed` made, and makes them a part of later crash
    /// reports.
    fn report_kept_states(&self) -> Result<(), CodecError> {
        let (states, result) = self.kept.states(self.runner.codec());
        self.runner.journal.reporter().memory().compared_states = states;
        result
    }

    fn newest(&self) -> &Game<S> {
        self.guesses.back().unwrap_or(&self.runner.game)
    }

    fn check_intact(&self) -> Result<(), RecordingError> {
        if self.is_intact { self.runner.check_intact() } else { Err(RecordingError::Panicked) }
    }
}

/// Receives the records and the errors of a frame that is not yet confirmed. The frame's records are set
/// aside until the frame is confirmed, and its errors go to the journal at once.
struct GuessLog<'a> {
    frame: u64,
    journal: &'a mut Journal,
}

impl FrameLog for GuessLog<'_> {
    #[inline]
    fn put(&mut self, kind: RecordKind, record: &mut [u8]) {
        self.journal.reporter().memory().guesses.push(self.frame, kind, record);
    }

    fn fail(&mut self, frame: u64, error: CodecError) {
        self.journal.fail(frame, error);
    }
}

impl<S: Simulation> Debug for Rollback<S> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Rollback"))
            .field("confirmed_frames", &self.runner.frame())
            .field("guesses", &self.guesses.len())
            .finish_non_exhaustive()
    }
}
