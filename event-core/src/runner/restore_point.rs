//! A runner's game as bytes in memory, to which a playtest can go back many times.

use core::fmt::{self, Debug, Formatter};
use std::sync::Arc;

use super::live::Runner;
use super::simulation::Simulation;
use super::steering::jump;
use super::stored::{ComparedEvents, Loaded, StoredGame};
use crate::mismatch::Mismatch;
use crate::record::RecordingError;

/// A game's state and events as bytes that only this build can read. It has no schema, is not compressed and
/// is not decoded again as a check, so it is several times faster than a save. Clones share the bytes.
///
/// Playtests use restore points because the games that they test need not be `Clone`. In a game's own code,
/// use a [`Fork`](crate::Fork).
#[derive(Clone, PartialEq, Eq)]
pub struct RestorePoint(Arc<[u8]>);

impl RestorePoint {
    /// Stores the runner's state and events, but not its waiting inputs.
    ///
    /// # Errors
    ///
    /// As for [`Runner::save`], except that a state that cannot be decoded again is not detected until
    /// `resume`.
    pub fn of<S: Simulation>(runner: &Runner<S>) -> Result<Self, RecordingError> {
        Ok(Self(runner.intact_game()?.restore_point().map_err(RecordingError::Store)?.into()))
    }

    /// The size of this restore point in bytes.
    #[must_use]
    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    /// Takes the runner back to this restore point, as [`Runner::load`] does with a save.
    ///
    /// # Errors
    ///
    /// [`Store`](RecordingError::Store) if the stored state cannot be decoded. Nothing has changed then.
    pub fn resume<S: Simulation>(&self, runner: &mut Runner<S>) -> Result<(), RecordingError> {
        self.read(runner).map(|loaded| runner.resume(loaded, S::restore))
    }

    /// Takes the runner back to this restore point, and calls `restore` in place of [`Simulation::restore`].
    ///
    /// Unless the runner records to a file, it then keeps no frames for a crash report until the next `load`,
    /// `restart`, `resume` or `record_to`. That makes each step faster.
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

    /// Returns the first difference between this restore point and the runner's game, in the state or in the
    /// events that are readable or pending. In the result, `recorded` is the restore point's value and
    /// `actual` is the runner's.
    ///
    /// # Errors
    ///
    /// As for `of` and `resume`.
    pub fn first_difference<S: Simulation>(
        &self,
        runner: &Runner<S>,
    ) -> Result<Option<Mismatch>, RecordingError> {
        let game = runner.intact_game()?;
        let codec = runner.codec();
        let actual = Self::of(runner)?;
        if actual == *self {
            return Ok(None);
        }
        let frame = runner.frame();
        let types = 0..codec.table.len();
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
