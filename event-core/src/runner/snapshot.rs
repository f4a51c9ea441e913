//! A runner's game in memory, for going back to it many times.

use core::fmt::{self, Debug, Formatter};
use std::sync::Arc;

use super::live::Runner;
use super::simulation::Simulation;
use super::stored::{Part, Stored};
use crate::record::{Mismatch, RecordingError};

/// What a checkpoint holds, for this build alone. It has no schema, and is neither compressed nor read back,
/// so it is several times quicker than a save. A clone shares its bytes.
///
/// Playtests use it, since their games need not be `Clone`. A game uses a [`Fork`](crate::Fork).
#[derive(Clone, PartialEq, Eq)]
pub struct Snapshot(Arc<[u8]>);

impl Snapshot {
    /// Takes the state and the events, but not the inputs that wait.
    ///
    /// # Errors
    ///
    /// As for [`Runner::save`], but a state that would not read back shows only in `resume`.
    pub fn of<S: Simulation>(runner: &Runner<S>) -> Result<Self, RecordingError> {
        Ok(Self(runner.intact_game()?.snapshot().map_err(RecordingError::Store)?.into()))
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
        let stored =
            Stored::read_snapshot(runner.codec(), &self.0).map_err(RecordingError::Store)?;
        runner.resume(stored.loaded);
        Ok(())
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
        Stored::read_snapshot(codec, &self.0)
            .and_then(|stored| {
                stored.first_difference(
                    frame,
                    (&game, &actual.0),
                    types,
                    &[Part::Pending, Part::Readable],
                )
            })
            .map_err(RecordingError::Store)
    }
}

/// Unless the runner records to a file, it keeps no frames for a crash report until the next `load`,
/// `restart`, `resume` or `record_to`. That makes a step quicker.
pub fn pause_reports(runner: &mut Runner<impl Simulation>) {
    runner.journal.pause();
}

impl Debug for Snapshot {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Snapshot").field("bytes", &self.bytes()).finish()
    }
}
