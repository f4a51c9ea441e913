//! A queue's state as plain values, and the way back from values that are not trusted.

use serde::{Deserialize, Serialize};

use super::double_buffer::DoubleBuffer;
use super::frame::{CHAINED, Chains, DRAINED, EDITED, LEN};
use super::store::Store;
use super::trace::ReadTrace;

/// No real queue counts this far, and below it no counter can overflow.
const MAX_COUNT: u64 = 1 << 63;

/// Its serde form is a part of snapshots and saves.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Counters {
    pub total: u64,
    pub removed: u64,
    pub dropped: u64,
    pub is_edited: bool,
    pub is_drained: bool,
    pub resets: u32,
    pub chains: Chains,
}

impl<S: Store> DoubleBuffer<S> {
    pub(crate) fn counters(&self) -> Counters {
        let Self { store, frame, .. } = self;
        Counters {
            total: frame.end,
            removed: frame.len().saturating_sub(store.held().len()) as u64,
            dropped: store.dropped(),
            is_edited: frame.has(EDITED),
            is_drained: frame.has(DRAINED),
            resets: frame.resets,
            chains: frame.chains(),
        }
    }

    /// Puts the queue in a state that has passed [`Counters::check`]. It works in place, since a ring
    /// can be too large for the stack. A ring must have room for the pending events.
    pub(crate) fn load(
        &mut self,
        counters: Counters,
        distances: impl Iterator<Item = u64>,
        (history, readable): (usize, usize),
        events: impl Iterator<Item = S::Event>,
    ) {
        self.reset();
        let (held, frame) = (history + readable, &mut self.frame);
        frame.len_and_marks = (counters.removed + readable as u64) | counters.marks();
        (frame.end, frame.resets, frame.chains) =
            (counters.total, counters.resets, counters.chains);
        frame.listed.extend(distances.map(|distance| (counters.total - distance) as u32));
        frame.trace = ReadTrace::of_unknown(held);
        self.store.fill(held, events);
        self.store.set_dropped(counters.dropped);
    }
}

impl Counters {
    pub const NEW: Self = Self {
        total: 0,
        removed: 0,
        dropped: 0,
        is_edited: false,
        is_drained: false,
        resets: 0,
        chains: Chains::NONE,
    };

    fn marks(self) -> u64 {
        let bit = |is_set, bit| if is_set { bit } else { 0 };
        bit(self.is_edited, EDITED)
            | bit(self.is_drained, DRAINED)
            | bit(self.chains.in_frame > 0, CHAINED)
    }

    /// Says why no queue of this kind can have these counters, with events at these distances.
    pub(crate) fn check<S: Store>(
        self,
        distances: impl Iterator<Item = u64>,
        (history, readable): (usize, usize),
    ) -> Result<(), &'static str> {
        let Self { total, removed, dropped, is_edited, .. } = self;
        let frame_len = removed.saturating_add(readable as u64);
        if total > MAX_COUNT || dropped > MAX_COUNT {
            return Err("a counter is out of range");
        }
        if total < frame_len.saturating_add(history as u64) {
            return Err("`total` is less than the events that it counts");
        }
        if history > S::HISTORY {
            return Err("its history is longer than the queue keeps");
        }
        if (removed > 0 || is_edited) && S::HISTORY > 0 {
            return Err("a queue with history cannot be drained or edited");
        }
        if dropped > 0 && S::CAPACITY.is_none() {
            return Err("only a ring drops events");
        }
        if frame_len > LEN.min(usize::MAX as u64) {
            return Err("`drained` is out of range");
        }
        if S::CAPACITY.is_some_and(|capacity| frame_len > capacity as u64) {
            return Err("the drained and the readable events are more than a frame holds");
        }
        let (held, mut furthest) = (history + readable, total.min(u32::MAX.into()));
        for (index, distance) in distances.enumerate() {
            if index >= held || !((held - index) as u64..=furthest).contains(&distance) {
                return Err("its events cannot have these positions");
            }
            furthest = distance - 1;
        }
        Ok(())
    }
}
