//! What a playtest does to a runner, and a game never does.

use super::live::Runner;
use super::simulation::Simulation;
use super::stored::Loaded;
use crate::record::RecordingError;

/// Loads a save in the way of [`RestorePoint::resume_with`](super::restore_point::RestorePoint::resume_with).
///
/// # Errors
///
/// As for [`Runner::load`].
pub fn load_with<S: Simulation>(
    runner: &mut Runner<S>,
    save: &[u8],
    restore: impl FnOnce(&mut S, S),
) -> Result<(), RecordingError> {
    let (loaded, _) = Loaded::read(runner.codec(), save).map_err(RecordingError::Load)?;
    jump(runner, loaded, restore);
    Ok(())
}

pub(super) fn jump<S: Simulation>(
    runner: &mut Runner<S>,
    loaded: Loaded<S>,
    restore: impl FnOnce(&mut S, S),
) {
    runner.resume(loaded, restore);
    runner.journal.pause();
}

/// Records the next frame's inputs, and does not run its tick. The recording and the runner are then as
/// they would be after a tick that never ended.
pub fn record_inputs_and_halt(runner: &mut Runner<impl Simulation>) {
    runner.checkpoint_if_due();
    runner.is_intact = false;
    let Runner { game, inputs, tick, journal, .. } = runner;
    tick.blocks.is_off = false;
    game.record_inputs(journal.frame(), inputs, tick, journal);
}

/// Gives the game up until the next load or restart. Any file ends without the last checkpoint that
/// `finish` would take, and no failure is left for a later `step` to return.
pub fn abandon(runner: &mut Runner<impl Simulation>) {
    runner.is_intact = false;
    drop(runner.finish());
}
