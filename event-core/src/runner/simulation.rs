use core::any::type_name;
use core::cell::Cell;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::catalog::SerdeRegistry;

/// A game's state and its rules, for a [`Runner`](crate::Runner) to play and a [`Playback`](crate::Playback)
/// to replay.
///
/// The state is everything that a tick depends on, apart from the events: the world, the timers, the random
/// number generator. It is stored with the names of its fields, so a later build may reorder the fields, add
/// one with `#[serde(default)]`, or remove one and list it in [`REMOVED_FIELDS`](Self::REMOVED_FIELDS).
///
/// A state may take up to 256 MiB, and nest up to 256 levels deep.
pub trait Simulation: Serialize + DeserializeOwned {
    /// The game's registry. The runner owns it.
    type Events: SerdeRegistry;

    /// The paths of the fields that earlier builds stored and this build drops on purpose, such as
    /// `"player.mana"`. If a save has any other field that this build does not read, loading fails, and the
    /// error gives the entry to add here.
    ///
    /// A path uses the field names as they are in the save. It has no list indexes or map keys, so
    /// `"heroes.mana"` covers every hero. It may name one variant of an enum, as `"loot::Bag.weight"` does,
    /// and otherwise covers all variants. A `*` stands for any number of names, so `"tree.*.cost"` covers
    /// each level of a recursive type.
    ///
    /// An entry that ends in `~`, such as `"visited~"`, names a field that still exists, and allows it to
    /// lose data on loading: a set or a map may merge stored keys that have become equal, and a number under
    /// serde's `flatten` or `tag` may be rounded.
    const REMOVED_FIELDS: &[&str] = &[];

    /// Runs the game's code for one frame. The frame's events are already readable. You may run systems,
    /// settle, edit or drain events, and tick timers, in any order. Do not call `swap_buffers`, since the
    /// runner does that.
    fn tick(&mut self, events: &mut Self::Events);

    /// Sends a new game's first events, which the first tick reads.
    fn start(&mut self, events: &mut Self::Events) {
        let _ = events;
    }

    /// Replaces this state with one that was read from a save or a checkpoint.
    ///
    /// The default takes all of `saved`, whose `#[serde(skip)]` fields have their default values. Override it
    /// to keep such fields, as you would for assets. The save may be from another level, so choose the assets
    /// by an id that the state stores.
    fn restore(&mut self, saved: Self) {
        *self = saved;
        RESTORED_BY_DEFAULT.set(type_name::<Self>());
    }
}

std::thread_local! {
    /// The name of the last type for which the default `Simulation::restore` ran on this thread.
    static RESTORED_BY_DEFAULT: Cell<&'static str> = const { Cell::new("") };
}

/// Calls `game.restore(saved)`, and returns whether that ran the default `Simulation::restore`, which keeps
/// nothing of the state that it replaces. Rust has no way to ask whether a method was overridden, other than
/// to call it.
pub fn restores_by_default<S: Simulation>(game: &mut S, saved: S) -> bool {
    RESTORED_BY_DEFAULT.set("");
    game.restore(saved);
    RESTORED_BY_DEFAULT.get() == type_name::<S>()
}
