//! `EffectGate`, which keeps a rollback from repeating side effects such as sounds.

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
/// Call [`submit`](Self::submit) with a frame's events each time the frame is simulated, even if it has no
/// events. Then [`confirm`](Self::confirm) the frames that can no longer change, and act on the effects
/// that [`drain`](Self::drain) returns. Keep the gate outside the state that a rollback restores. The gate
/// forgets a frame once it is confirmed.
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
    /// Returns the key by which a resimulated event is recognized as a repeat. It is `Some` for a gate made
    /// by `predicted`, and `None` for one made by `confirmed`.
    key: Option<fn(&E) -> K>,
    /// The submitted events of each frame that has any and is not yet confirmed, so that a rollback may still
    /// change it.
    open: BTreeMap<u64, Vec<E>>,
    /// The frame that was submitted last. Any later frames in `open` belong to a timeline that was rolled
    /// back.
    latest: Option<u64>,
    /// The newest confirmed frame.
    confirmed: Option<u64>,
    /// The effects that `drain` has yet to return, oldest first.
    ready: VecDeque<Effect<E>>,
}

/// What an [`EffectGate`] tells the game to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect<E> {
    /// Start this effect.
    Play {
        /// The frame for which the event was submitted.
        frame: u64,
        /// The event.
        event: E,
    },
    /// Stop this effect: it was played, but a rollback undid its cause. Only a gate made by
    /// [`EffectGate::predicted`] cancels effects.
    Cancel {
        /// The frame for which the event was played.
        frame: u64,
        /// The event, as it was played.
        event: E,
    },
}

impl<E: Clone> EffectGate<E> {
    /// Creates a gate that plays a frame's events only when the frame is confirmed. Effects are then late,
    /// but never have to be cancelled.
    #[must_use]
    pub const fn confirmed() -> Self {
        Self::new(None)
    }
}

impl<E: Clone, K: Eq + Hash> EffectGate<E, K> {
    /// Creates a gate that plays events at once, suppresses their repeats when a frame is simulated again,
    /// and cancels the events that a rollback undid.
    ///
    /// An event is a repeat if an event with the same `key` was already played for the same frame. Events
    /// with equal keys are counted: if a frame had one shot, and has two after a rollback, one more shot is
    /// played.
    #[must_use]
    pub const fn predicted(key: fn(&E) -> K) -> Self {
        Self::new(Some(key))
    }

    const fn new(key: Option<fn(&E) -> K>) -> Self {
        Self { key, open: BTreeMap::new(), latest: None, confirmed: None, ready: VecDeque::new() }
    }

    /// Gives the gate all the events of `frame`, in place of those from an earlier simulation of it.
    ///
    /// Any frames between the previously submitted frame and `frame` count as having no events. The events
    /// of a frame that is already confirmed are ignored. If this call panics, submit the frame again: no
    /// effect is then played twice.
    pub fn submit(&mut self, frame: u64, events: &[E]) {
        if let Some(latest) = self.latest.max(self.confirmed).filter(|&latest| latest < frame) {
            let skipped = (Excluded(latest), Excluded(frame));
            while let Some((&stale, _)) = self.open.range(skipped).next() {
                self.replace(stale, &[]);
            }
        }
        self.latest = Some(frame);
        if Some(frame) > self.confirmed {
            self.replace(frame, events);
        }
    }

    /// Replaces the stored events of the unconfirmed `frame`. A gate made by `predicted` also queues the
    /// effects to cancel and to play.
    fn replace(&mut self, frame: u64, events: &[E]) {
        if events.is_empty() && !self.open.contains_key(&frame) {
            return;
        }
        let kept = self.open.entry(frame).or_default();
        match self.key {
            Some(key) => reconcile(frame, kept, events, key, &mut self.ready),
            None => {
                // Clone into a vector that is outside the gate, so that a panic in `clone` cannot leave the
                // frame with a mix of old and new events.
                let mut spare = mem::take(kept);
                events.clone_into(&mut spare);
                *kept = spare;
            }
        }
        if kept.is_empty() {
            self.open.remove(&frame);
        }
    }

    /// Tells the gate that `frame` and all earlier frames will not change. If a rollback is due, simulate
    /// and submit its frames again before you call this.
    ///
    /// A frame's input can be confirmed before the frame is simulated, so the gate confirms no frame later
    /// than the one that was submitted last.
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

    /// Forgets every frame and effect. Call it for a new match whose frame numbers start again.
    pub fn clear(&mut self) {
        *self = Self::new(self.key);
    }

    /// Frees the capacity that a burst of effects left behind.
    pub fn shrink_to_fit(&mut self) {
        self.ready.shrink_to_fit();
        self.open.values_mut().for_each(Vec::shrink_to_fit);
    }

    /// Removes and returns the effects that are ready to play or cancel, in order. Effects that you do not
    /// take from the iterator stay in the gate.
    pub fn drain(&mut self) -> impl Iterator<Item = Effect<E>> {
        core::iter::from_fn(|| self.ready.pop_front())
    }
}

/// Compares a frame's new `events` with those already `played`, by key. Pushes to `ready` a `Cancel` for
/// each played event that is gone, then a `Play` for each new event, and updates `played` to match.
///
/// User code (`key`, `Hash`, `clone`) may panic. At each such point, `played` holds exactly the events that
/// were played and not cancelled.
fn reconcile<E: Clone, K: Eq + Hash>(
    frame: u64,
    played: &mut Vec<E>,
    events: &[E],
    key: fn(&E) -> K,
    ready: &mut VecDeque<Effect<E>>,
) {
    // For each key: how many of `events` have the key, and how many of those are repeats of a played event.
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
