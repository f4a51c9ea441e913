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

/// About four seconds, at 60 frames a second.
const MAX_GUESSES: usize = 256;

/// A [`Runner`] whose latest frames are *guesses*, which can be taken back until they are *confirmed*.
///
/// It knows nothing of any network. The crate `event-ggrs` drives one under ggrs.
///
/// It keeps a copy of the game for each guess, so the state and every event must be `Clone`. At most 256
/// frames may wait to be confirmed. The runner's file gets confirmed frames only, in the very bytes that a
/// plain runner writes for the same inputs. A crash report also gets the guesses.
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
    /// Holds the confirmed game, and records it. It never runs a tick of its own.
    runner: Runner<S>,
    /// The game after each frame that is not confirmed, oldest first.
    guesses: VecDeque<Box<Game<S>>>,
    /// Games that are no longer needed, kept for their memory.
    spare: Vec<Box<Game<S>>>,
    inputs: Inputs<S::Events>,
    feeds: Vec<Box<dyn Feed<S::Events>>>,
    kept: KeptGames<S>,
    /// A record on its way from the guesses to the runner, kept for its capacity.
    record: Vec<u8>,
    /// It is `false` while the newest guess runs, and so stays after a panic.
    is_intact: bool,
}

impl<S: Simulation<Events: CloneRegistry> + Clone> Rollback<S> {
    /// Goes on from the runner's game, all of whose frames count as confirmed. It keeps the runner's file,
    /// memory, reporter and waiting inputs.
    #[must_use]
    pub fn new(mut runner: Runner<S>) -> Self {
        // A report can only replay guesses that follow from a checkpoint.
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

    /// The registry that takes the next frame's inputs, as [`Runner::inputs`] is.
    #[inline]
    pub fn inputs(&mut self) -> &mut S::Events {
        self.inputs.lend()
    }

    /// Runs one frame, as a guess.
    ///
    /// # Errors
    ///
    /// [`TooManyGuesses`](RecordingError::TooManyGuesses) if 256 frames wait to be confirmed, and
    /// [`Panicked`](RecordingError::Panicked) from a panic until that frame is rewound. Nothing has
    /// changed then. With any other error the tick has run, as in [`Runner::step`]. The failures of the
    /// file and of checkpoints come from [`confirm`](Self::confirm).
    pub fn step(&mut self) -> Result<(), RecordingError> {
        self.check_intact()?;
        if self.guesses.len() == MAX_GUESSES {
            return Err(RecordingError::TooManyGuesses { limit: MAX_GUESSES });
        }
        let frame = self.frame();
        let Runner { game: confirmed, tick, journal, .. } = &mut self.runner;

        // The copy is kept as the earlier frame, and the original runs the new one, as in a plain runner.
        // So a `Clone` that forgets a field changes the game only at a rewind, and not in every frame.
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

    /// Goes back to the state before `frame`, and drops the inputs that wait. It runs no tick, so send the
    /// inputs of each frame from there on again, and `step`. It also takes back a frame that panicked.
    ///
    /// # Errors
    ///
    /// [`CannotRewind`](RecordingError::CannotRewind) if that frame is confirmed, or lies ahead.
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

    /// Makes `frame` and all before it final, and records them. It stops at the last frame that has run,
    /// even if that one panicked.
    ///
    /// # Errors
    ///
    /// If the file's writer fails or a checkpoint cannot be taken, as in [`Runner::step`]. The frames are
    /// confirmed all the same.
    pub fn confirm(&mut self, frame: u64) -> Result<(), RecordingError> {
        while self.runner.frame() <= frame && !self.guesses.is_empty() {
            self.runner.check_intact()?;
            self.confirm_oldest();
        }
        self.runner.journal.failures.take()
    }

    /// Has the runner record the oldest guess as if it had run that frame itself.
    fn confirm_oldest(&mut self) {
        let (frame, runner) = (self.runner.frame(), &mut self.runner);
        runner.is_intact = false;
        runner.checkpoint_if_due();
        // A frame has two records: its inputs, and its outcome unless it panicked. They stay among the guesses
        // until the tape has them, so that a report from another thread misses neither.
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
            // The frame that panicked is now final, so the runner stays as a panic leaves it.
            return;
        }
        runner.is_intact = true;
        self.feeds.retain(|feed| feed.is_heard());
        self.feeds.iter().for_each(|feed| feed.confirm(frame));
    }

    /// Gives the events of type `E` to the effects that it returns, through this gate. A
    /// [`predicted`](EffectGate::predicted) gate plays each at once, and cancels it if the guess was
    /// wrong. A [`confirmed`](EffectGate::confirmed) one waits until its frame is confirmed.
    ///
    /// They get the events that are readable when a tick ends, from the first frame that is not yet
    /// confirmed. Call this once, and [`drain`](Effects::drain) them in each frame.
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

    /// The state after the last confirmed frame. Use it for what cannot be taken back, such as the end of
    /// the match.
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

    /// The [`Checksum`](crate::Checksum) of the events and then the state, as they are now.
    ///
    /// # Errors
    ///
    /// If they cannot be encoded, or [`Panicked`](RecordingError::Panicked) as for `step`.
    pub fn checksum(&self) -> Result<u64, RecordingError> {
        self.check_intact()?;
        self.newest().checksum()
    }

    /// The same for the confirmed game, which is the checksum to compare with a peer's. It also
    /// [keeps](Self::keep_confirmed) that game.
    ///
    /// # Errors
    ///
    /// As for `checksum`.
    pub fn confirmed_checksum(&mut self) -> Result<u64, RecordingError> {
        self.runner.check_intact()?;
        self.keep_confirmed();
        self.runner.game.checksum()
    }

    /// Keeps a copy of the confirmed game, which [`note_desync`](Self::note_desync),
    /// [`reporter`](Self::reporter) and [`finish`](Self::finish) add to the crash report. If peers keep the same
    /// frames, `eventlog diff` compares their states there.
    ///
    /// It holds the copies of the last 256 frames, but at least 4 and at most 48.
    pub fn keep_confirmed(&mut self) {
        if self.runner.is_intact {
            self.kept.keep(self.runner.frame(), &self.runner.game);
        }
    }

    /// Says that a peer's checksum differs from one that [`confirmed_checksum`](Self::confirmed_checksum)
    /// gave. The crash report then holds each [kept](Self::keep_confirmed) state, so that `eventlog diff` can
    /// name the field. Those of the first desync stay for as long as their frames do.
    ///
    /// # Errors
    ///
    /// [`Store`](RecordingError::Store) if one of those states cannot be encoded.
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

    /// The runner's [reporter](Runner::reporter), whose reports also hold the guesses.
    ///
    /// This call adds the [kept](Self::keep_confirmed) states to them, as [`note_desync`](Self::note_desync)
    /// does, since the other peer may have seen a desync that this one has not.
    #[must_use]
    pub fn reporter(&self) -> Reporter {
        // A state that cannot be encoded also spoils the checkpoints, so `confirm` reports it.
        drop(self.report_kept_states());
        self.runner.reporter()
    }

    /// Ends the runner's file after the last confirmed frame, as [`Runner::finish`] does. If a guess has
    /// panicked, the file says so in its last frame, which is marked as refused.
    ///
    /// Predicted effects of frames that were rewound and not run again are cancelled now.
    ///
    /// # Errors
    ///
    /// As for `Runner::finish`.
    pub fn finish(&mut self) -> Result<(), RecordingError> {
        self.feeds.iter().for_each(|feed| feed.cancel_from(self.frame()));
        drop(self.report_kept_states());
        self.runner.finish()
    }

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

/// Holds the records of a guess back from the journal, and passes its failures on.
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
