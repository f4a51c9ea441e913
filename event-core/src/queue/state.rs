//! A queue's state as plain values, and the way back from values that are not trusted.

use core::ops::Deref;

use serde::{Deserialize, Serialize};

use super::double_buffer::DoubleBuffer;
use super::frame::Chains;
use super::store::Store;
use super::trace::ReadTrace;

/// No real queue counts this far, and below it no counter can overflow.
const MAX_COUNT: u64 = 1 << 63;

/// A store that can be filled from a snapshot or a save.
pub trait Fill: Store {
    /// Holds as many events as one of its buffers.
    type List: Default
        + Extend<Self::Event>
        + IntoIterator<Item = Self::Event>
        + Deref<Target = [Self::Event]>;

    /// For a new store with room for the events.
    fn fill(
        &mut self,
        held: impl IntoIterator<Item = Self::Event>,
        pending: impl IntoIterator<Item = Self::Event>,
        dropped: u64,
    );
}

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

/// How many events a queue holds. Its serde form is a part of a save.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lengths {
    pub history: usize,
    pub readable: usize,
    pub pending: usize,
}

impl<S: Store> DoubleBuffer<S> {
    pub(crate) fn counters(&self) -> Counters {
        self.store.frame().counters(self.store.held().len(), self.store.dropped())
    }
}

impl<S: Fill> DoubleBuffer<S> {
    /// Puts a new queue in this state, or says why there is none. It works in place, since a ring
    /// can be too large for the stack. A ring must have room for the pending events.
    pub(crate) fn load(
        &mut self,
        counters: Counters,
        distances: impl Iterator<Item = u64>,
        Lengths { history, readable, .. }: Lengths,
        held_events: impl IntoIterator<Item = S::Event>,
        pending: impl IntoIterator<Item = S::Event>,
    ) -> Result<(), &'static str> {
        let (held, frame) = (history + readable, self.store.frame_mut());
        let frame_len = counters.check::<S>(history, readable)?;
        frame.set_counters(counters, frame_len).ok_or("`drained` is out of range")?;
        if S::CAPACITY.is_some_and(|capacity| frame.len() > capacity) {
            return Err("the drained and the readable events are more than a frame holds");
        }
        let mut furthest = counters.total.min(u32::MAX.into());
        for (index, distance) in distances.enumerate() {
            if index >= held || !((held - index) as u64..=furthest).contains(&distance) {
                return Err("its events cannot have these positions");
            }
            frame.listed.extend([(counters.total - distance) as u32]);
            furthest = distance - 1;
        }
        frame.trace = ReadTrace::of_unknown(held);
        self.store.fill(held_events, pending, counters.dropped);
        Ok(())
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

    /// Returns the length of the frame.
    fn check<S: Store>(self, history: usize, readable: usize) -> Result<u64, &'static str> {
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
        Ok(frame_len)
    }
}
