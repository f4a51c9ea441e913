use core::fmt::{self, Debug, Formatter};
use core::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::access::Reads;
use crate::delivery::{Effect, EffectGate};

/// The effects, such as sounds or particles, of one type of event. Each effect is given out once, however
/// often its frame is run again after a rewind.
///
/// [`Rollback::effects`](crate::Rollback::effects) creates this handle, and the `Rollback` fills it from then
/// on. You can send it to another thread, such as the one that plays sounds.
pub struct Effects<E, K = ()>(Arc<Mutex<EffectGate<E, K>>>);

impl<E: Clone, K: Eq + Hash> Effects<E, K> {
    /// Clears `gate`, which decides when each effect is ready, and returns two handles to it: one for the
    /// user to drain, and one for the `Rollback` to fill.
    pub(super) fn pair(mut gate: EffectGate<E, K>) -> [Self; 2] {
        gate.clear();
        let gate = Arc::new(Mutex::new(gate));
        [Self(Arc::clone(&gate)), Self(gate)]
    }

    /// Takes the effects that are ready to be played or cancelled, in order. If the iterator is dropped
    /// early, the rest stay for the next call.
    pub fn drain(&mut self) -> impl Iterator<Item = Effect<E>> {
        core::iter::from_fn(|| self.gate().drain().next())
    }

    fn gate(&self) -> MutexGuard<'_, EffectGate<E, K>> {
        // Poisoning can be ignored, since an `EffectGate` stays valid if the user's code panics in it: an
        // event's `Clone`, or the gate's key function.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The handle through which a `Rollback` fills an `Effects`, while the user drains it through another. It is
/// a trait so that one list can hold effects of different event types.
pub trait Feed<R>: Send {
    fn submit(&self, frame: u64, events: &R);
    fn confirm(&self, frame: u64);
    /// Cancels the effects of `frame` and of all later frames.
    fn cancel_from(&self, frame: u64);
    /// Whether the user still holds the `Effects` that this feed fills.
    fn has_receiver(&self) -> bool;
}

impl<R: Reads<E>, E: Clone + Send, K: Eq + Hash> Feed<R> for Effects<E, K> {
    fn submit(&self, frame: u64, events: &R) {
        self.gate().submit(frame, events.read::<E>());
    }

    fn confirm(&self, frame: u64) {
        self.gate().confirm(frame);
    }

    fn cancel_from(&self, frame: u64) {
        // When `submit` skips some frame numbers, the gate takes those frames to have no events, and cancels
        // their effects. So submitting `frame` and then `u64::MAX`, both empty, cancels everything from
        // `frame` on.
        let mut gate = self.gate();
        gate.submit(frame, &[]);
        gate.submit(u64::MAX, &[]);
    }

    fn has_receiver(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl<E, K> Debug for Effects<E, K> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Effects").finish_non_exhaustive()
    }
}
