use core::fmt::{self, Debug, Formatter};
use core::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::access::Reads;
use crate::delivery::{Effect, EffectGate};

/// The sounds or particles of one type of event, each given once however often its frame is run.
///
/// [`Rollback::effects`](crate::Rollback::effects) makes it, and fills it from then on. It may go to
/// another thread, such as the one that plays sounds.
pub struct Effects<E, K = ()>(Arc<Mutex<EffectGate<E, K>>>);

impl<E: Clone, K: Eq + Hash> Effects<E, K> {
    /// The user's end, and the end that the game feeds.
    pub(super) fn pair(mut gate: EffectGate<E, K>) -> [Self; 2] {
        gate.clear();
        let gate = Arc::new(Mutex::new(gate));
        [Self(Arc::clone(&gate)), Self(gate)]
    }

    /// Takes what is ready to play or cancel, in order. What the iterator does not yield stays.
    pub fn drain(&mut self) -> impl Iterator<Item = Effect<E>> {
        core::iter::from_fn(|| self.gate().drain().next())
    }

    fn gate(&self) -> MutexGuard<'_, EffectGate<E, K>> {
        // A gate stays right through a panic in an event's `Clone` or in its key.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The game's end of some `Effects`, whatever their type.
pub trait Feed<R>: Send {
    fn submit(&self, frame: u64, events: &R);
    fn confirm(&self, frame: u64);
    /// Says that `frame` and all later ones did not happen.
    fn cancel_from(&self, frame: u64);
    /// Whether the user still has the other end.
    fn is_heard(&self) -> bool;
}

impl<R: Reads<E>, E: Clone + Send, K: Eq + Hash> Feed<R> for Effects<E, K> {
    fn submit(&self, frame: u64, events: &R) {
        self.gate().submit(frame, events.read::<E>());
    }

    fn confirm(&self, frame: u64) {
        self.gate().confirm(frame);
    }

    fn cancel_from(&self, frame: u64) {
        // When a submitted frame skips over others, the gate takes those as empty and cancels their effects.
        let mut gate = self.gate();
        gate.submit(frame, &[]);
        gate.submit(u64::MAX, &[]);
    }

    fn is_heard(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl<E, K> Debug for Effects<E, K> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Effects").finish_non_exhaustive()
    }
}
