//! Hides each type of event behind a trait object, so that the code for packets, saved events and
//! recordings can be plain loops over a table of those objects.

use core::marker::PhantomData;
use core::ops::Range;

use super::lineage::{Versioned, decode_block};
use super::staged::Staged;
use crate::encoding::EncodeChecked;
use crate::encoding::encoder::Encoder;
use crate::encoding::error::{CodecError, CodecErrorKind, Result};
use crate::encoding::layout::Layout;
use crate::encoding::limits::Budget;
use crate::queue::{Counters, Origin, Store, Writer};
use crate::registry::routing::event_of::{buffer, writer};
use crate::registry::routing::listing::Listing;
use crate::registry::{EventOf, Registry};
use crate::schema::discovery::RootType;

/// The counters and lengths of a queue, which do not depend on the type of its events.
pub struct QueueState {
    pub counters: Counters,
    /// How many events became readable in this frame, including any that were removed since.
    pub frame_len: usize,
    /// How many events the queue holds as history or as readable events.
    pub held: usize,
    pub pending: usize,
    /// How many more pending events fit before one is dropped.
    pub room: usize,
}

/// The operations on one type of event in the registry `R`, with that type erased. Only events that are not
/// transient have this.
pub trait StoredEvent<R: Registry>: Sync {
    fn listing(&self) -> &'static Listing;
    fn version(&self) -> u32;
    fn state(&self, events: &R) -> QueueState;
    /// Sets a flag on this event's queue, to mark the registry `events` as the one in which a runner collects
    /// its inputs.
    #[cfg(feature = "runner")]
    fn mark_as_inputs(&self, events: &mut R);
    /// Returns whether this event's queue in `events` has the flag that marks the registry as the one in
    /// which a runner collects its inputs.
    fn is_of_inputs(&self, _events: &R) -> bool {
        false
    }
    /// Appends the number and the type of each version of this event to `versions`, oldest first.
    fn root_types(&self, versions: &mut Vec<(u32, RootType)>);
    /// Encodes the readable events, and returns their count. Each is checked against the event's shape,
    /// which starts at the index `line` of `layout`.
    fn encode_checked(
        &self,
        events: &R,
        layout: &Layout,
        line: usize,
        encoder: &mut Encoder,
    ) -> Result<usize>;
    /// Encodes the readable events without checking them against their shape, and returns their count. It
    /// is for bytes that are only compared, and never decoded.
    #[cfg(feature = "record")]
    fn encode(&self, events: &R, encoder: &mut Encoder) -> Result<usize>;
    /// Encodes the events in the range `part`, which indexes the queue's history, readable and pending
    /// events as one list, in that order. Each is checked against the shape that starts at the index `line`
    /// of `layout`.
    fn encode_part(
        &self,
        events: &R,
        part: Range<usize>,
        layout: &Layout,
        line: usize,
        to: &mut Encoder,
    ) -> Result;
    /// Decodes `count` events from `payload`, which was written at `version`, and appends them to `staged`.
    fn stage(
        &self,
        count: usize,
        payload: &[u8],
        version: u32,
        budget: &mut Budget,
        staged: &mut Staged<R>,
    ) -> Result;
    /// Sends this type's decoded events from `staged` to `events`. They already made up a whole frame when
    /// they were encoded, so a coalescing queue does not merge them with each other.
    fn commit(&self, staged: &mut Staged<R>, events: &mut R, origin: Origin);
    /// Sends this type's decoded events from `staged` to `events` as ordinary sends, so a coalescing queue
    /// may merge them with each other.
    #[cfg(feature = "record")]
    fn send_staged(&self, staged: &mut Staged<R>, events: &mut R, origin: Origin);
    /// Removes this type's events from `staged`, and encodes them without checking them against their
    /// shape.
    #[cfg(feature = "record")]
    fn encode_staged(&self, staged: &mut Staged<R>, encoder: &mut Encoder) -> Result;
}

/// The implementation of `StoredEvent` for the event `E`.
pub struct Erased<E>(pub PhantomData<fn() -> E>);

impl<R: Registry, E: EventOf<R> + Versioned> StoredEvent<R> for Erased<E> {
    fn listing(&self) -> &'static Listing {
        E::__LISTING
    }

    fn version(&self) -> u32 {
        E::VERSION
    }

    fn state(&self, events: &R) -> QueueState {
        let buffer = buffer::<R, E>(events);
        let (frame_len, pending) = (buffer.frame.len(), buffer.store.pending_len());
        QueueState {
            counters: buffer.counters(),
            frame_len,
            held: buffer.store.held().len(),
            pending,
            room: buffer.room(),
        }
    }

    #[cfg(feature = "runner")]
    fn mark_as_inputs(&self, events: &mut R) {
        crate::registry::routing::event_of::buffer_mut::<R, E>(events).mark_as_inputs();
    }

    #[cfg(feature = "runner")]
    fn is_of_inputs(&self, events: &R) -> bool {
        buffer::<R, E>(events).is_of_inputs()
    }

    fn root_types(&self, versions: &mut Vec<(u32, RootType)>) {
        E::root_types(versions);
    }

    fn encode_checked(
        &self,
        events: &R,
        layout: &Layout,
        line: usize,
        encoder: &mut Encoder,
    ) -> Result<usize> {
        let readable = whole_frame::<R, E>(events, &mut encoder.budget)?;
        E::encode_checked(readable, layout, line, encoder)?;
        Ok(readable.len())
    }

    #[cfg(feature = "record")]
    fn encode(&self, events: &R, encoder: &mut Encoder) -> Result<usize> {
        let readable = whole_frame::<R, E>(events, &mut encoder.budget)?;
        encoder.values(readable)?;
        Ok(readable.len())
    }

    fn encode_part(
        &self,
        events: &R,
        part: Range<usize>,
        layout: &Layout,
        line: usize,
        to: &mut Encoder,
    ) -> Result {
        let store = &buffer::<R, E>(events).store;
        to.budget.spend_events(part.len(), size_of::<E>())?;
        let [older, newer] = store.pending_runs();
        // The events are in three slices. `start` and `end` are kept relative to the current slice.
        let Range { mut start, mut end } = part;
        for run in [&**store.held(), older, newer] {
            if let Some(run @ [_, ..]) = run.get(start..end.min(run.len())) {
                E::encode_checked(run, layout, line, to)?;
            }
            (start, end) = (start.saturating_sub(run.len()), end.saturating_sub(run.len()));
        }
        Ok(())
    }

    fn stage(
        &self,
        count: usize,
        payload: &[u8],
        version: u32,
        budget: &mut Budget,
        staged: &mut Staged<R>,
    ) -> Result {
        decode_block::<E>(count, payload, version, budget, staged.buffer())
    }

    fn commit(&self, staged: &mut Staged<R>, events: &mut R, origin: Origin) {
        writer::<R, E>(events).append_frame(staged.buffer::<E>(), origin);
    }

    #[cfg(feature = "record")]
    fn send_staged(&self, staged: &mut Staged<R>, events: &mut R, origin: Origin) {
        writer::<R, E>(events).push_all(staged.buffer::<E>().drain(..), origin);
    }

    #[cfg(feature = "record")]
    fn encode_staged(&self, staged: &mut Staged<R>, encoder: &mut Encoder) -> Result {
        encoder.values(staged.buffer::<E>().drain(..).as_slice())
    }
}

/// Returns the readable events of type `E`, and charges them to `budget`. It fails if the queue was drained
/// since the swap, which leaves the frame incomplete, or if the events exceed the budget.
fn whole_frame<'a, R: Registry, E: EventOf<R>>(
    events: &'a R,
    budget: &mut Budget,
) -> Result<&'a [E]> {
    let buffer = buffer::<R, E>(events);
    if buffer.counters().is_drained {
        return Err(drained());
    }
    let readable = buffer.view().readable();
    budget.spend_events(readable.len(), size_of::<E>())?;
    Ok(readable)
}

#[cold]
fn drained() -> CodecError {
    CodecError::new(
        CodecErrorKind::Drained,
        "it was drained since the swap; drain it after the frame is encoded, recorded or verified, \
         or mark it `#[event(transient)]`",
    )
}
