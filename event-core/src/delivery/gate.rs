use alloc::borrow::ToOwned;
use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec::Vec;
use core::fmt::{self, Debug, Formatter};
use core::hash::Hash;
use core::mem;
use core::ops::Bound::Excluded;

use foldhash::fast::FixedState;
use hashbrown::HashMap;

/// Lets side effects, such as sounds, happen once, however often a rollback simulates their frame.
///
/// [`submit`](Self::submit) every frame's events each time it is simulated, even if there are none.
/// Then [`confirm`](Self::confirm) the frames that can no longer change, and act on
/// [`drain`](Self::drain). The gate lives outside the snapshot, and forgets confirmed frames.
///
/// ```
/// use event_core::{Effect, EffectGate};
///
/// let mut gate = EffectGate::predicted(|sound: &&str| *sound);
/// gate.submit(7, &["shot", "ouch"]);
/// assert_eq!(gate.drain().count(), 2);
///
/// // After a rollback, the shot turns out to have missed.
/// gate.submit(7, &["shot", "ricochet"]);
/// assert!(gate.drain().eq([
///     Effect::Cancel { frame: 7, event: "ouch" },
///     Effect::Play { frame: 7, event: "ricochet" },
/// ]));
/// gate.confirm(7);
/// ```
pub struct EffectGate<E, K = ()> {
    /// Present in predicted mode.
    key: Option<fn(&E) -> K>,
    /// The events of each unconfirmed frame that has any.
    open: BTreeMap<u64, Vec<E>>,
    /// The frame submitted last. Later ones in `open` belong to a timeline that was rolled back.
    latest: Option<u64>,
    confirmed: Option<u64>,
    ready: VecDeque<Effect<E>>,
}

/// What an [`EffectGate`] tells the game to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect<E> {
    /// Start this effect.
    Play {
        /// The frame that it belongs to.
        frame: u64,
        /// The event.
        event: E,
    },
    /// This effect was played, but a rollback undid its cause. Only predicted mode cancels.
    Cancel {
        /// The frame that it belonged to.
        frame: u64,
        /// The event, as it was played.
        event: E,
    },
}

impl<E: Clone> EffectGate<E> {
    /// A gate that plays a frame's events when the frame is confirmed: late, but never wrong.
    #[must_use]
    pub const fn confirmed() -> Self {
        Self::new(None)
    }
}

impl<E: Clone, K: Eq + Hash> EffectGate<E, K> {
    /// A gate that plays events at once, holds back repeats, and cancels what a rollback undid.
    ///
    /// A repeat has the same frame and the same `key`. Equal keys are matched by count, so a second
    /// shot in a frame that had one plays once more.
    #[must_use]
    pub const fn predicted(key: fn(&E) -> K) -> Self {
        Self::new(Some(key))
    }

    const fn new(key: Option<fn(&E) -> K>) -> Self {
        Self { key, open: BTreeMap::new(), latest: None, confirmed: None, ready: VecDeque::new() }
    }

    /// Gives the gate all the events of `frame`, in place of those from an earlier simulation of it.
    ///
    /// Frames passed over since the last call count as empty. A confirmed frame is ignored. If this
    /// call panics, submit the frame again: no effect is then played twice.
    pub fn submit(&mut self, frame: u64, events: &[E]) {
        if let Some(latest) = self.latest.max(self.confirmed).filter(|&latest| latest < frame) {
            let passed_over = (Excluded(latest), Excluded(frame));
            while let Some((&stale, _)) = self.open.range(passed_over).next() {
                self.replace(stale, &[]);
            }
        }
        self.latest = Some(frame);
        if Some(frame) > self.confirmed {
            self.replace(frame, events);
        }
    }

    fn replace(&mut self, frame: u64, events: &[E]) {
        if events.is_empty() && !self.open.contains_key(&frame) {
            return;
        }
        let kept = self.open.entry(frame).or_default();
        match self.key {
            Some(key) => reconcile(frame, kept, events, key, &mut self.ready),
            None => {
                // A panic must not leave a mix of two simulations.
                let mut spare = mem::take(kept);
                events.clone_into(&mut spare);
                *kept = spare;
            }
        }
        if kept.is_empty() {
            self.open.remove(&frame);
        }
    }

    /// Says that `frame` and all before it will not change. Call it after any resimulation.
    ///
    /// Input can be confirmed before its frame is simulated, so this goes no further than the frame
    /// submitted last.
    pub fn confirm(&mut self, frame: u64) {
        self.confirmed = self.confirmed.max(self.latest.min(Some(frame)));
        while let Some(oldest) = self.open.first_entry()
            && Some(*oldest.key()) <= self.confirmed
        {
            let (frame, events) = oldest.remove_entry();
            if self.key.is_none() {
                self.ready.extend(events.into_iter().map(|event| Effect::Play { frame, event }));
            }
        }
    }

    /// Forgets every frame and effect, for a new match whose frames start again.
    pub fn clear(&mut self) {
        *self = Self::new(self.key);
    }

    /// Frees the capacity that a burst of effects left behind.
    pub fn shrink_to_fit(&mut self) {
        self.ready.shrink_to_fit();
        self.open.values_mut().for_each(Vec::shrink_to_fit);
    }

    /// Takes what is ready to play or cancel, in order. What the iterator does not yield stays.
    pub fn drain(&mut self) -> impl Iterator<Item = Effect<E>> {
        core::iter::from_fn(|| self.ready.pop_front())
    }
}

/// Cancels what was `played` and is not in `events`, and plays what is new. Wherever user code may
/// panic, `played` holds exactly what was played and not cancelled.
fn reconcile<E: Clone, K: Eq + Hash>(
    frame: u64,
    played: &mut Vec<E>,
    events: &[E],
    key: fn(&E) -> K,
    ready: &mut VecDeque<Effect<E>>,
) {
    // For each key: how many events the new frame has, and how many of those were played.
    let mut counts = HashMap::<K, (usize, usize), _>::with_hasher(FixedState::default());
    for event in events {
        counts.entry(key(event)).or_default().0 += 1;
    }
    let undone = played.extract_if(.., |event| match counts.get_mut(&key(event)) {
        Some((wanted, repeats)) if *repeats < *wanted => {
            *repeats += 1;
            false
        }
        _ => true,
    });
    undone.for_each(|event| ready.push_back(Effect::Cancel { frame, event }));
    for event in events {
        match counts.get_mut(&key(event)) {
            Some((_, repeats)) if *repeats > 0 => *repeats -= 1,
            _ => {
                let play = Effect::Play { frame, event: event.clone() };
                played.push(event.clone());
                ready.push_back(play);
            }
        }
    }
}

impl<E: Debug, K> Debug for EffectGate<E, K> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("EffectGate"))
            .field("confirmed", &self.confirmed)
            .field("open", &self.open)
            .field("ready", &self.ready)
            .finish_non_exhaustive()
    }
}
