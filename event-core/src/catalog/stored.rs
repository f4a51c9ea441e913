//! Erases an event's type once, so that packets and recordings are plain loops over a table.

use core::marker::PhantomData;

use super::lineage::Versioned;
use crate::encoding::decoder::Decoder;
use crate::encoding::encoder::Encoder;
use crate::encoding::limits::Budget;
use crate::queue::Writer;
use crate::registry::{Entry, buffer, writer};
use crate::schema::trace::{Traced, Tracer};
use crate::{CodecError, CodecErrorKind, Deferred, EventOf, Registry};

type Result<T = ()> = core::result::Result<T, CodecError>;

pub trait StoredEvent<R: Registry>: Sync {
    fn entry(&self) -> &'static Entry;
    fn version(&self) -> u32;
    #[cfg(feature = "record")]
    fn state(&self, events: &R) -> crate::queue::QueueState;
    /// Traces each version, oldest first.
    fn trace(&self, tracer: &mut Tracer, versions: &mut Vec<Traced>) -> Result;
    /// Encodes the readable events, and returns their count.
    fn encode(&self, events: &R, encoder: &mut Encoder) -> Result<usize>;
    /// Decodes a block that was written at `version`.
    fn stage(
        &self,
        count: usize,
        payload: &[u8],
        version: u32,
        budget: &mut Budget,
        staged: &mut Deferred<R>,
    ) -> Result;
    fn commit(&self, staged: &mut Deferred<R>, events: &mut R);
    #[cfg(feature = "record")]
    fn encode_staged(&self, staged: &mut Deferred<R>, encoder: &mut Encoder) -> Result;
}

pub struct Erased<E>(pub PhantomData<fn() -> E>);

impl<R: Registry, E: EventOf<R> + Versioned> StoredEvent<R> for Erased<E> {
    fn entry(&self) -> &'static Entry {
        E::__ENTRY
    }

    fn version(&self) -> u32 {
        E::VERSION
    }

    #[cfg(feature = "record")]
    fn state(&self, events: &R) -> crate::queue::QueueState {
        buffer::<R, E>(events).state()
    }

    fn trace(&self, tracer: &mut Tracer, versions: &mut Vec<Traced>) -> Result {
        E::trace(tracer, versions)
    }

    fn encode(&self, events: &R, encoder: &mut Encoder) -> Result<usize> {
        let buffer = buffer::<R, E>(events);
        if buffer.drained() > 0 {
            return Err(CodecError::new(
                CodecErrorKind::Drained,
                "it was drained since the swap; drain it after the frame is encoded, recorded or \
                 verified, or mark it `#[event(transient)]`",
            ));
        }
        let readable = buffer.view().readable();
        encoder.budget.spend_events::<E>(readable.len())?;
        readable.iter().try_for_each(|event| encoder.value(event))?;
        Ok(readable.len())
    }

    fn stage(
        &self,
        count: usize,
        payload: &[u8],
        version: u32,
        budget: &mut Budget,
        staged: &mut Deferred<R>,
    ) -> Result {
        budget.spend_events::<E>(count)?;
        let mut decoder = Decoder::new(payload, *budget);
        E::decode(version, count, &mut decoder, staged.buffer())?;
        *budget = decoder.finish()?;
        Ok(())
    }

    fn commit(&self, staged: &mut Deferred<R>, events: &mut R) {
        writer::<R, E>(events).append_frame(staged.buffer::<E>());
    }

    #[cfg(feature = "record")]
    fn encode_staged(&self, staged: &mut Deferred<R>, encoder: &mut Encoder) -> Result {
        staged.buffer::<E>().drain(..).try_for_each(|event| encoder.value(&event))
    }
}
