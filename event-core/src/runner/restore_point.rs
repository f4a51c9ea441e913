//! A runner's game in memory, for going back to it many times.

use core::fmt::{self, Debug, Formatter};
use std::sync::Arc;

use super::live::Runner;
use super::simulation::Simulation;
use super::steering::jump;
use super::stored::{ComparedEvents, Loaded, StoredGame};
use crate::mismatch::Mismatch;
use crate::record::RecordingError;

/// What a checkpoint holds, for this build alone. It has no schema, and is neither compressed nor read back,
/// so it is several times quicker than a save. A clone shares its bytes.
///
/// Playtests use it, since their games need not be `Clone`. A game uses a [`Fork`](crate::Fork).
#[derive(Clone, PartialEq, Eq)]
pub struct RestorePoint(Arc<[u8]>);

impl RestorePoint {
    /// Takes the state and the events, but not the inputs that wait.
    ///
    /// # Errors
    ///
    /// As for [`Runner::save`], but a state that would not read back shows only in `resume`.
    pub fn of<S: Simulation>(runner: &Runner<S>) -> Result<Self, RecordingError> {
        Ok(Self(runner.intact_game()?.restore_point().map_err(RecordingError::Store)?.into()))
    }

    /// How many bytes it takes.
    #[must_use]
    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    /// Like [`Runner::load`].
    ///
    /// # Errors
    ///
    /// [`Store`](RecordingError::Store) if the state does not read back. Nothing has changed then.
    pub fn resume<S: Simulation>(&self, runner: &mut Runner<S>) -> Result<(), RecordingError> {
        self.read(runner).map(|loaded| runner.resume(loaded, S::restore))
    }

    /// Like `resume`, but `restore` takes the place of [`Simulation::restore`]. Unless the runner records to
    /// a file, it then keeps no frames for a crash report until the next `load`, `restart`, `resume` or
    /// `record_to`. That makes a step quicker.
    ///
    /// # Errors
    ///
    /// As for `resume`.
    pub fn resume_with<S: Simulation>(
        &self,
        runner: &mut Runner<S>,
        restore: impl FnOnce(&mut S, S),
    ) -> Result<(), RecordingError> {
        self.read(runner).map(|loaded| jump(runner, loaded, restore))
    }

    fn read<S: Simulation>(&self, runner: &Runner<S>) -> Result<Loaded<S>, RecordingError> {
        Ok(StoredGame::read_restore_point(runner.codec(), &self.0)
            .map_err(RecordingError::Store)?
            .loaded)
    }

    /// The first place where this, as `recorded`, parts from a runner's game, as `actual`: in the state, or in
    /// the events that are readable or pending.
    ///
    /// # Errors
    ///
    /// As for `of` and `resume`.
    pub fn first_difference<S: Simulation>(
        &self,
        runner: &Runner<S>,
    ) -> Result<Option<Mismatch>, RecordingError> {
        let (game, codec, actual) = (runner.intact_game()?, runner.codec(), Self::of(runner)?);
        if actual == *self {
            return Ok(None);
        }
        let (frame, types) = (runner.frame(), 0..codec.table.len());
        StoredGame::read_restore_point(codec, &self.0)
            .and_then(|stored| {
                stored.first_difference(
                    frame,
                    (&game, &actual.0),
                    types,
                    &[ComparedEvents::Pending, ComparedEvents::Readable],
                )
            })
            .map_err(RecordingError::Store)
    }
}

impl Debug for RestorePoint {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("RestorePoint").field("bytes", &self.bytes()).finish()
    }
}
