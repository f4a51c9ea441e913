//! Erases the type of a queue, so that saving and loading are plain loops.

use super::lineage::{Versioned, decode_block};
use crate::encoding::EncodeChecked;
use crate::encoding::encoder::Encoder;
use crate::encoding::error::Result;
use crate::encoding::layout::Layout;
use crate::encoding::limits::Budget;
use crate::queue::{Counters, DoubleBuffer, Queue, Rebuild, Store};
use crate::registry::routing::buffer_mut;
use crate::registry::{Entry, StoreOf, buffer};
use crate::{CodecError, EventOf, Registry};

pub struct SavedQueue<R> {
    pub entry: &'static Entry,
    pub counters: fn(&R) -> Counters,
    /// Replaces the queue with an empty one.
    pub load_empty: fn(&mut R, Counters) -> Result,
    /// `None` if the event is transient.
    pub events: Option<SavedEvents<R>>,
}

pub struct SavedEvents<R> {
    /// Encodes all that the queue holds, given the line of the layout where its shape starts.
    pub encode: fn(&R, &Layout, usize, &mut Encoder) -> Result<Lengths>,
    /// Replaces the queue, given the version that its events were encoded at.
    pub load: fn(&mut R, Counters, Lengths, &[u8], u32, &mut Budget) -> Result,
}

/// How many events a queue holds. Its serde form is a part of a save.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lengths {
    history: usize,
    readable: usize,
    pending: usize,
}

impl Lengths {
    const EMPTY: Self = Self { history: 0, readable: 0, pending: 0 };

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
        E: EventOf<R, Queue: Queue<__Store: Rebuild>>,
    {
        Self {
            entry: E::__ENTRY,
            counters: |registry| buffer::<R, E>(registry).counters(),
            load_empty: |registry, counters| {
                replace(buffer_mut::<R, E>(registry), counters, Lengths::EMPTY, Vec::new())
            },
            events,
        }
    }
}

impl<R: Registry> SavedEvents<R> {
    pub fn of<E: EventOf<R, Queue: Queue<__Store: Rebuild>> + Versioned>() -> Self {
        Self {
            encode: |registry, layout, line, encoder| {
                let buffer = buffer::<R, E>(registry);
                let (view, store) = (buffer.view(), buffer.store());
                let (readable, pending) = (view.readable().len(), store.pending_len());
                let lengths = Lengths { history: view.start, readable, pending };
                encoder.budget.spend_events::<E>(lengths.sum())?;
                let [older, newer] = store.pending_runs();
                for run in [view.held, older, newer] {
                    E::encode_checked(run, layout, line, encoder)?;
                }
                Ok(lengths)
            },
            load: |registry, counters, lengths, payload, version, budget| {
                lengths.check_room(StoreOf::<E>::CAPACITY)?;
                let mut events = Vec::new();
                decode_block::<E>(lengths.sum(), payload, version, budget, &mut events)?;
                replace(buffer_mut::<R, E>(registry), counters, lengths, events)
            },
        }
    }
}

fn replace<S: Rebuild>(
    buffer: &mut DoubleBuffer<S>,
    counters: Counters,
    lengths: Lengths,
    events: Vec<S::Event>,
) -> Result {
    *buffer = DoubleBuffer::adopt(counters, lengths.history, lengths.readable, events)
        .map_err(|reason| CodecError::invalid(format_args!("impossible queue: {reason}")))?;
    Ok(())
}
