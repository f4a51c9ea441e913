//! Erases the type of a queue, so that saving and loading are plain loops.

use super::lineage::{Versioned, decode_block};
use crate::encoding::EncodeChecked;
use crate::encoding::encoder::Encoder;
use crate::encoding::error::Result;
use crate::encoding::layout::Layout;
use crate::encoding::limits::Budget;
use crate::queue::{Counters, DoubleBuffer, Fill, Lengths, Queue, Store};
use crate::registry::routing::buffer_mut;
use crate::registry::{Entry, StoreOf, buffer};
use crate::{CodecError, EventOf, Registry};

pub struct SavedQueue<R> {
    pub entry: &'static Entry,
    pub counters: fn(&R) -> Counters,
    /// Gives a new queue these counters.
    pub load_empty: fn(&mut R, Counters) -> Result,
    /// `None` if the event is transient.
    pub events: Option<SavedEvents<R>>,
}

pub struct SavedEvents<R> {
    /// Encodes all that the queue holds, given the line of the layout where its shape starts, and
    /// checks that it decodes within the budget. A registry can be too large to build for that.
    pub encode: fn(&R, &Layout, usize, &mut Encoder, &mut Budget) -> Result<EncodedQueue>,
    /// Fills the queue of a new registry.
    pub load: fn(&mut R, LoadedQueue<'_>, &mut Budget) -> Result,
}

/// How many events a queue encoded, and the distances of those whose positions are listed.
type EncodedQueue = (Lengths, Vec<u64>);

/// What a save has of one queue.
#[derive(Clone, Copy)]
pub struct LoadedQueue<'a> {
    pub counters: Counters,
    pub distances: &'a [u64],
    pub lengths: Lengths,
    pub payload: &'a [u8],
    /// The version that the payload was encoded at.
    pub version: u32,
}

impl Lengths {
    pub fn sum(self) -> usize {
        self.history.saturating_add(self.readable).saturating_add(self.pending)
    }

    fn check_room(self, capacity: Option<usize>) -> Result {
        let needed = self.readable.max(self.pending);
        match capacity {
            Some(capacity) if capacity < needed => Err(CodecError::invalid(format_args!(
                "the save holds {needed} events of one frame, but its ring has room for \
                 {capacity}; raise `capacity` to at least {needed}"
            ))),
            _ => Ok(()),
        }
    }
}

impl<R: Registry> SavedQueue<R> {
    pub fn of<E>(events: Option<SavedEvents<R>>) -> Self
    where
        E: EventOf<R, Queue: Queue<__Store: Fill>>,
    {
        Self {
            entry: E::__ENTRY,
            counters: |registry| buffer::<R, E>(registry).counters(),
            load_empty: |registry, counters| {
                adopt(buffer_mut::<R, E>(registry), counters, &[], Lengths::default(), Vec::new())
            },
            events,
        }
    }
}

impl<R: Registry> SavedEvents<R> {
    pub fn of<E: EventOf<R, Queue: Queue<__Store: Fill>> + Versioned>() -> Self {
        Self {
            encode: |registry, layout, line, encoder, budget| {
                let buffer = buffer::<R, E>(registry);
                let (view, store) = (buffer.view(), buffer.store());
                let (readable, pending) = (view.readable().len(), store.pending_len());
                let lengths = Lengths { history: view.start, readable, pending };
                encoder.budget.spend_events::<E>(lengths.sum())?;
                let [older, newer] = store.pending_runs();
                for run in [view.held, older, newer] {
                    E::encode_checked(run, layout, line, encoder)?;
                }
                let payload = &encoder.output;
                decode_block::<E>(lengths.sum(), payload, E::VERSION, budget, &mut Vec::new())?;
                Ok((lengths, view.positions.distances().map(u64::from).collect()))
            },
            load: |registry, saved, budget| {
                let LoadedQueue { counters, distances, lengths, payload, version } = saved;
                lengths.check_room(StoreOf::<E>::CAPACITY)?;
                let mut events = Vec::new();
                decode_block::<E>(lengths.sum(), payload, version, budget, &mut events)?;
                adopt(buffer_mut::<R, E>(registry), counters, distances, lengths, events)
            },
        }
    }
}

/// Gives a new queue the state of a queue of any kind, as far as its own kind can have it.
fn adopt<S: Fill>(
    buffer: &mut DoubleBuffer<S>,
    mut counters: Counters,
    distances: &[u64],
    mut lengths: Lengths,
    mut events: Vec<S::Event>,
) -> Result {
    let pending = events.split_off(lengths.history + lengths.readable);
    let expired = lengths.history.saturating_sub(S::HISTORY);
    lengths.history -= expired;
    match S::CAPACITY {
        Some(capacity) => {
            counters.removed = counters.removed.min((capacity - lengths.readable) as u64);
        }
        None => counters.dropped = 0,
    }
    if S::HISTORY > 0 {
        (counters.removed, counters.is_edited, counters.is_drained) = (0, false, false);
    }
    let distances = distances.iter().copied().skip(expired);
    (buffer.load(counters, distances, lengths, events.into_iter().skip(expired), pending))
        .map_err(|reason| CodecError::invalid(format_args!("impossible queue: {reason}")))
}
