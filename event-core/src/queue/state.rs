//! Converts a queue's counters to plain values for serialization, and restores a queue from such values.
//! Deserialized values are not trusted, so they are checked first.

use serde::{Deserialize, Serialize};

use super::double_buffer::DoubleBuffer;
use super::frame::{CHAINED, Chains, DRAINED, EDITED, LEN};
use super::positions::PositionList;
use super::store::Store;
use super::trace::ReadTrace;

/// The largest counter that is accepted from deserialized data. No real queue counts this far, and a
/// counter that starts at or below it will not overflow.
const MAX_COUNT: u64 = 1 << 63;

/// A queue's counters as plain values. The serde form of this struct is part of snapshots and saved
/// events, so a change to it changes those formats.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Counters {
    /// How many events have become readable since the last reset.
    pub total: u64,
    /// How many of this frame's events `retain` or `drain` has removed.
    pub removed: u64,
    /// How many events were dropped because the queue is a ring and was full.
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

    /// Replaces the queue's contents with deserialized ones, which must have passed [`Counters::check`].
    /// It works in place, because a ring can be too large for the stack.
    ///
    /// `events` yields `history` events of earlier frames, then `readable` events of this frame, and then the
    /// pending events. If the queue is a ring, the caller must make sure that the pending events fit.
    /// `distances` restores the gaps that `retain` or `drain` left in the events' positions (sequence
    /// numbers). It yields `counters.total - position` for each of the oldest history or readable events
    /// whose position the queue had stored.
    pub(crate) fn load(
        &mut self,
        counters: Counters,
        distances: &mut dyn Iterator<Item = u64>,
        (history, readable): (usize, usize),
        events: impl Iterator<Item = S::Event>,
    ) {
        self.reset();
        let held = history + readable;
        let frame = &mut self.frame;
        frame.len_and_marks = (counters.removed + readable as u64) | counters.marks();
        (frame.end, frame.resets, frame.chains) =
            (counters.total, counters.resets, counters.chains);
        list_positions(&mut frame.listed, counters.total, distances);
        frame.trace = ReadTrace::of_unknown(held);
        self.store.fill(held, events);
        self.store.set_dropped(counters.dropped);
    }
}

/// Adds to `listed` the position that lies at each of the `distances` before `total`.
fn list_positions(
    listed: &mut impl PositionList,
    total: u64,
    distances: &mut dyn Iterator<Item = u64>,
) {
    listed.extend(distances.map(|distance| (total - distance) as u32));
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

    /// Checks that a queue could have these counters, while it holds `history` events of
    /// earlier frames and `readable` events of this frame. `distances` describes the gaps that `retain` or
    /// `drain` left in those events' positions (sequence numbers): it yields `total - position` for each of
    /// the oldest events whose position the queue had stored. The error says what is impossible.
    ///
    /// `max_history` and `capacity` are the `HISTORY` and the `CAPACITY` of the queue's store.
    pub(crate) fn check(
        self,
        distances: &mut dyn Iterator<Item = u64>,
        (history, readable): (usize, usize),
        max_history: usize,
        capacity: Option<usize>,
    ) -> Result<(), &'static str> {
        let Self { total, removed, dropped, is_edited, .. } = self;
        let frame_len = removed.saturating_add(readable as u64);
        if total > MAX_COUNT || dropped > MAX_COUNT {
            return Err("a counter is out of range");
        }
        if total < frame_len.saturating_add(history as u64) {
            return Err("`total` is less than the events that it counts");
        }
        if history > max_history {
            return Err("its history is longer than the queue keeps");
        }
        if (removed > 0 || is_edited) && max_history > 0 {
            return Err("a queue with history cannot be drained or edited");
        }
        if dropped > 0 && capacity.is_none() {
            return Err("only a ring drops events");
        }
        if frame_len > LEN.min(usize::MAX as u64) {
            return Err("`drained` is out of range");
        }
        if capacity.is_some_and(|capacity| frame_len > capacity as u64) {
            return Err("the drained and the readable events are more than a frame holds");
        }
        let held = history + readable;
        let mut furthest = total.min(u32::MAX.into());
        // A distance is how far an event's position (sequence number) lies before `total`. So distances must
        // strictly decrease, and each must be large enough for this event and all later history and readable
        // events to have a position of their own.
        for (index, distance) in distances.enumerate() {
            if index >= held || !((held - index) as u64..=furthest).contains(&distance) {
                return Err("its events cannot have these positions");
            }
            furthest = distance - 1;
        }
        Ok(())
    }
}
