//! Operations on a runner that only a playtest needs.

use super::live::Runner;
use super::simulation::Simulation;
use super::stored::Loaded;
use crate::record::RecordingError;

/// Loads a save like [`Runner::load`], but calls `restore` in place of [`Simulation::restore`]. To make its
/// steps quicker, a runner with no file then stops keeping frames for a crash report, until its next load,
/// restart or `record_to`.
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

/// Replaces the runner's game with `loaded`, and pauses recording unless the runner records to a file.
pub(super) fn jump<S: Simulation>(
    runner: &mut Runner<S>,
    loaded: Loaded<S>,
    restore: impl FnOnce(&mut S, S),
) {
    runner.resume(loaded, restore);
    runner.journal.pause();
}

/// Records the next frame's inputs, but does not run its tick. The recording and the runner are left as they
/// would be by a tick that never ended.
pub fn record_inputs_and_halt(runner: &mut Runner<impl Simulation>) {
    runner.checkpoint_if_due();
    runner.is_intact = false;
    let Runner { game, inputs, tick, journal, .. } = runner;
    tick.blocks.is_off = false;
    game.record_inputs(journal.frame(), inputs, tick, journal);
}

/// Stops the game until the next load or restart, as a panic would. If the runner records to a file, the file
/// ends without the final checkpoint that `finish` would take. Errors that `step` has not yet returned are
/// discarded.
pub fn abandon(runner: &mut Runner<impl Simulation>) {
    runner.is_intact = false;
    drop(runner.finish());
}
