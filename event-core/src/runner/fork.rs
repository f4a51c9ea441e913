use core::fmt::{self, Debug, Formatter};

use super::failures::one_of;
use super::game::Game;
use super::inputs::Inputs;
use super::simulation::Simulation;
use super::watcher::SwapWatcher;
use crate::encoding::limits::Limits;
use crate::frames::FrameCodec;
use crate::mismatch::Mismatch;
use crate::record::RecordingError;
use crate::registry::CloneRegistry;

/// A copy of a game that records nothing: its state, its events, its waiting inputs and its frame number.
///
/// A fork is made by cloning, so unlike a save it also has the `serde(skip)` fields and the transient events.
/// The state and every event must be `Clone`. A fork plays as its runner would, and never changes that
/// runner. To take the runner back to a fork, [`load`](crate::Runner::load) the fork's [`save`](Self::save).
///
/// # Look ahead, and undo
///
/// ```
/// use event_core::{Runner, Simulation, prelude::*};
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
/// let mut runner = Runner::new(Game::default())?;
/// let before = runner.fork()?;
///
/// let mut trial = before.clone();
/// trial.inputs().send(Walk(5));
/// trial.step()?;
/// assert_eq!((trial.state().position, runner.state().position), (5, 0));
///
/// runner.inputs().send(Walk(2));
/// runner.step()?;
/// runner.load(&before.save()?)?;
/// assert_eq!(runner.state().position, 0);
/// # Ok::<(), event_core::RecordingError>(())
/// ```
pub struct Fork<S: Simulation> {
    game: Game<S>,
    inputs: Inputs<S::Events>,
    frame: u64,
    swaps: SwapWatcher<S::Events>,
    /// The limits of the runner that was forked, which apply when the fork is saved.
    limits: Limits,
    /// Whether the game is safe to use. It is `false` while the game's code runs, so a panic leaves it
    /// `false`.
    is_intact: bool,
}

impl<S: Simulation<Events: CloneRegistry> + Clone> Fork<S> {
    pub(super) fn of(
        game: &Game<S>,
        inputs: &Inputs<S::Events>,
        frame: u64,
        limits: Limits,
    ) -> Self {
        let (game, inputs) = (game.clone(), inputs.clone());
        Self { game, inputs, frame, swaps: SwapWatcher::new(), limits, is_intact: true }
    }
}

impl<S: Simulation> Fork<S> {
    /// Returns the registry that takes the next frame's inputs, like
    /// [`Runner::inputs`](crate::Runner::inputs).
    #[inline]
    pub fn inputs(&mut self) -> &mut S::Events {
        self.inputs.lend()
    }

    /// Runs one frame.
    ///
    /// # Errors
    ///
    /// [`Panicked`](RecordingError::Panicked) if the game has panicked, until `clone_from` replaces it. With
    /// any other error the tick has run: an input was dropped or `inputs()` was swapped, as in
    /// [`Runner::step`](crate::Runner::step), or the tick swapped the whole registry.
    #[inline]
    pub fn step(&mut self) -> Result<(), RecordingError> {
        self.check_intact()?;
        let frame = self.frame;
        let mut failures = Vec::new();
        let mut fail = |error| failures.push(RecordingError::Frame { frame, error });
        (self.is_intact, self.frame) = (false, frame + 1);
        self.inputs.hand_over(&mut self.game.events, &mut fail);
        self.game.run_frame(&mut self.swaps, |_| {}).unwrap_or_else(fail);
        self.is_intact = true;
        if failures.is_empty() { Ok(()) } else { Err(one_of(failures)) }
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

    /// The number of the next frame.
    #[must_use]
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// Returns the save that a runner would write for this game. A fork is `Send` if the state and the events
    /// are, so you can save it on another thread.
    ///
    /// # Errors
    ///
    /// As for [`Runner::save`](crate::Runner::save).
    pub fn save(&self) -> Result<Vec<u8>, RecordingError> {
        self.check_intact()?;
        let codec = FrameCodec::new(self.limits)?;
        self.game
            .live(&codec)
            .save(self.frame, self.inputs.waiting())
            .map_err(RecordingError::Store)
    }

    /// Returns the first difference between this game and `other`, or `None` if they are equal. In the
    /// result, `recorded` is this game's value and `actual` is that of `other`.
    ///
    /// It compares what a [`Checksum`](crate::Checksum) covers: the state, and the events that are readable
    /// or pending.
    ///
    /// # Errors
    ///
    /// If either game has panicked, or cannot be encoded.
    pub fn first_difference(&self, other: &Self) -> Result<Option<Mismatch>, RecordingError> {
        self.check_intact().and(other.check_intact())?;
        let codec = FrameCodec::new(self.limits)?;
        (self.game.live(&codec).first_difference(self.frame, &other.game.live(&codec)))
            .map_err(RecordingError::Store)
    }

    #[inline]
    fn check_intact(&self) -> Result<(), RecordingError> {
        if self.is_intact { Ok(()) } else { Err(RecordingError::Panicked) }
    }
}

impl<S: Simulation<Events: CloneRegistry> + Clone> Clone for Fork<S> {
    fn clone(&self) -> Self {
        Self {
            is_intact: self.is_intact,
            ..Self::of(&self.game, &self.inputs, self.frame, self.limits)
        }
    }

    /// Copies `source` into this fork. The events reuse this fork's allocations, and the state is copied by
    /// its own `clone_from`.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.is_intact = false;
        self.game.clone_from(&source.game);
        self.inputs.clone_from(&source.inputs);
        (self.frame, self.limits, self.is_intact) = (source.frame, source.limits, source.is_intact);
    }
}

impl<S: Simulation> Debug for Fork<S> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Fork").field("frame", &self.frame).finish_non_exhaustive()
    }
}
