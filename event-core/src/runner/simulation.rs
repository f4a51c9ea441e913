use core::any::type_name;
use core::cell::Cell;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::catalog::SerdeRegistry;

/// A game's state and its rules, for a [`Runner`](crate::Runner) to play and a
/// [`Playback`](crate::Playback) to replay.
///
/// The state is all that a tick depends on, less the events: the world, the timers, the random
/// generator. It is stored with the names of its fields, so a later build may reorder them, add one with
/// `#[serde(default)]`, or remove one and list it in [`REMOVED_FIELDS`](Self::REMOVED_FIELDS).
///
/// A state may take 256 MiB, and nest 256 levels deep.
pub trait Simulation: Serialize + DeserializeOwned {
    /// The game's registry. The runner owns it.
    type Events: SerdeRegistry;

    /// The fields that earlier builds stored and this one drops on purpose, such as `"player.mana"`. Any
    /// other stored field that nothing reads is an error, which gives the entry to add.
    ///
    /// An entry has the names that the save has. It skips lists and maps, and so covers all their
    /// elements. It may name a variant, as `"loot::Bag.weight"` does, and otherwise covers all of them.
    /// A `*` stands for any number of names, so `"tree.*.cost"` covers each level of a recursive type.
    ///
    /// An entry that ends in `~`, such as `"visited~"`, is for a field that is still there. It lets a set or
    /// a map merge stored keys that have become equal, or `flatten` and `tag` round a number.
    const REMOVED_FIELDS: &[&str] = &[];

    /// Runs one frame, whose events are readable. Settle, run systems, edit, drain and tick timers, in
    /// any order, but leave the swap to the runner.
    fn tick(&mut self, events: &mut Self::Events);

    /// Sends a new game's first events, which the first tick reads.
    fn start(&mut self, events: &mut Self::Events) {
        let _ = events;
    }

    /// Goes on from a saved state. Override it to keep `#[serde(skip)]` fields, such as assets.
    /// The save may be from another level, so load those by an id that the state stores.
    fn restore(&mut self, saved: Self) {
        *self = saved;
        RESTORED_BY_DEFAULT.set(type_name::<Self>());
    }
}

std::thread_local! {
    /// The last type whose default `restore` ran on this thread.
    static RESTORED_BY_DEFAULT: Cell<&'static str> = const { Cell::new("") };
}

/// Restores a state, and returns whether its type has the default `restore`, which keeps nothing of the
/// game that it replaces. Rust has no other way to tell whether a method was overridden.
pub fn restores_by_default<S: Simulation>(game: &mut S, saved: S) -> bool {
    RESTORED_BY_DEFAULT.set("");
    game.restore(saved);
    RESTORED_BY_DEFAULT.get() == type_name::<S>()
}
