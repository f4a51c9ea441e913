use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::catalog::SerdeRegistry;

/// A game's state and its rules, for a [`Runner`](crate::Runner) to play and a
/// [`Playback`](crate::Playback) to replay.
///
/// The state is all that a tick depends on, less the events: the world, the timers, the random
/// generator. It is stored with the names of its fields, so a later build may reorder them, remove
/// one, or add one with `#[serde(default)]`.
///
/// A state may take 256 MiB, and nest 256 levels deep. `Some(None)` and `Some(())` cannot be stored.
pub trait Simulation: Serialize + DeserializeOwned {
    /// The game's registry. The runner owns it.
    type Events: SerdeRegistry;

    /// Runs one frame, whose events are readable. Settle, run systems, edit, drain and tick timers, in
    /// any order, but leave the swap to the runner.
    fn tick(&mut self, events: &mut Self::Events);

    /// Sends a new game's first events, which the first tick reads.
    fn start(&mut self, events: &mut Self::Events) {
        let _ = events;
    }

    /// Goes on from a saved state. Override it to keep `#[serde(skip)]` fields, such as assets.
    fn restore(&mut self, saved: Self) {
        *self = saved;
    }
}
