//! Erases an event's type once, so that packets, saves and recordings are plain loops over a table.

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

/// What is known of a queue, whatever it holds.
pub struct QueueState {
    pub counters: Counters,
    /// How many events became readable in this frame, removed ones included.
    pub frame_len: usize,
    /// The history and the readable events.
    pub held: usize,
    pub pending: usize,
    /// How many more pending events fit before one is dropped.
    pub room: usize,
}

pub trait StoredEvent<R: Registry>: Sync {
    fn listing(&self) -> &'static Listing;
    fn version(&self) -> u32;
    fn state(&self, events: &R) -> QueueState;
    /// Marks `events` as the inputs of a runner.
    #[cfg(feature = "runner")]
    fn mark_as_inputs(&self, events: &mut R);
    /// Whether the mark of this event is on `events`.
    fn is_of_inputs(&self, _events: &R) -> bool {
        false
    }
    /// Adds each version with its number, oldest first.
    fn root_types(&self, versions: &mut Vec<(u32, RootType)>);
    /// Encodes the readable events, whose shape starts at `line`, and returns their count.
    fn encode_checked(
        &self,
        events: &R,
        layout: &Layout,
        line: usize,
        encoder: &mut Encoder,
    ) -> Result<usize>;
    /// The same without a shape, for bytes that are only compared.
    #[cfg(feature = "record")]
    fn encode(&self, events: &R, encoder: &mut Encoder) -> Result<usize>;
    /// Encodes a part of the history, the readable and the pending events, counted in that order.
    fn encode_part(
        &self,
        events: &R,
        part: Range<usize>,
        layout: &Layout,
        line: usize,
        to: &mut Encoder,
    ) -> Result;
    /// Decodes a block that was written at `version`.
    fn stage(
        &self,
        count: usize,
        payload: &[u8],
        version: u32,
        budget: &mut Budget,
        staged: &mut Staged<R>,
    ) -> Result;
    fn commit(&self, staged: &mut Staged<R>, events: &mut R, origin: Origin);
    #[cfg(feature = "record")]
    fn send_staged(&self, staged: &mut Staged<R>, events: &mut R, origin: Origin);
    #[cfg(feature = "record")]
    fn encode_staged(&self, staged: &mut Staged<R>, encoder: &mut Encoder) -> Result;
}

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
        readable.iter().try_for_each(|event| encoder.value(event))?;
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
        to.budget.spend_events::<E>(part.len())?;
        let ([older, newer], Range { mut start, mut end }) = (store.pending_runs(), part);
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
        staged.buffer::<E>().drain(..).try_for_each(|event| encoder.value(&event))
    }
}

/// The readable events, if none is missing and the budget has room for them.
fn whole_frame<'a, R: Registry, E: EventOf<R>>(
    events: &'a R,
    budget: &mut Budget,
) -> Result<&'a [E]> {
    let buffer = buffer::<R, E>(events);
    if buffer.counters().is_drained {
        return Err(CodecError::new(
            CodecErrorKind::Drained,
            "it was drained since the swap; drain it after the frame is encoded, recorded or \
                 verified, or mark it `#[event(transient)]`",
        ));
    }
    let readable = buffer.view().readable();
    budget.spend_events::<E>(readable.len())?;
    Ok(readable)
}
