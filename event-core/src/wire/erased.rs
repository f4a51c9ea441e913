//! Erases each event's type once, so that packets and recordings are plain loops over a table that
//! is sorted by name.

use core::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::checksum::{Checksum, EventSums};
use super::decoder::{DecodeMany, Decoder};
use super::encoder::Encoder;
use super::limits::Budget;
use super::packet::Block;
use super::{CodecError, CodecErrorKind};
use crate::event::{Migrated, Original, Stored, Transient};
use crate::queue::Writer;
use crate::registry::walk::{Visit, Walk};
use crate::registry::{Entry, buffer, writer};
use crate::schema::trace::{Traced, Tracer};
use crate::{Deferred, Event, EventOf, Registry};

type Result<T = ()> = core::result::Result<T, CodecError>;

/// A registry whose events are each `Serialize + Deserialize` or `#[event(transient)]`.
///
/// Every such registry implements this trait.
pub trait SerdeRegistry: Registry {
    #[doc(hidden)]
    fn __table() -> Table<Self>;
    #[doc(hidden)]
    fn __sum(&self) -> Result<u64>;
}

impl<R: Registry + Walk<Table<R>> + for<'a> Walk<EventSums<'a, R>>> SerdeRegistry for R {
    fn __table() -> Table<R> {
        let mut table = Table(Vec::new());
        R::walk(&mut table);
        table.0.sort_by_key(|event| event.entry().name);
        table
    }

    fn __sum(&self) -> Result<u64> {
        let mut sums = EventSums { events: self, sum: Ok(0) };
        R::walk(&mut sums);
        sums.sum
    }
}

/// The events of `R` that are not transient.
pub struct Table<R: Registry>(pub Vec<&'static dyn ErasedEvent<R>>);

/// Chooses by an entry's persistence whether its event needs serde's traits.
pub trait Persistence<R: Registry, E> {
    fn erase() -> Option<&'static dyn ErasedEvent<R>>;
    fn sum(events: &R) -> Result<u64>;
}

impl<R: Registry, E> Persistence<R, E> for Transient {
    fn erase() -> Option<&'static dyn ErasedEvent<R>> {
        None
    }

    fn sum(_: &R) -> Result<u64> {
        Ok(0)
    }
}

impl<R: Registry, E: EventOf<R> + Versioned> Persistence<R, E> for Stored {
    fn erase() -> Option<&'static dyn ErasedEvent<R>> {
        Some(&Erased::<E>(PhantomData))
    }

    fn sum(events: &R) -> Result<u64> {
        Checksum::of_queue(E::__ENTRY.name, buffer::<R, E>(events))
    }
}

impl<R: Registry, E: EventOf<R, __EntryPersistence: Persistence<R, E>>> Visit<R, E> for Table<R> {
    fn visit(&mut self) {
        self.0.extend(E::__EntryPersistence::erase());
    }
}

pub trait ErasedEvent<R: Registry>: Sync {
    fn entry(&self) -> &'static Entry;
    fn version(&self) -> u32;
    /// Traces each version, oldest first.
    fn trace(&self, tracer: &mut Tracer, versions: &mut Vec<Traced>) -> Result;
    /// Encodes the readable events, and returns their count.
    fn encode(&self, events: &R, encoder: &mut Encoder) -> Result<usize>;
    /// Decodes a block that was written at `version`.
    fn stage(
        &self,
        block: Block<'_>,
        version: u32,
        budget: &mut Budget,
        staged: &mut Deferred<R>,
    ) -> Result;
    fn commit(&self, staged: &mut Deferred<R>, events: &mut R);
    #[cfg(feature = "record")]
    fn encode_staged(&self, staged: &mut Deferred<R>, encoder: &mut Encoder) -> Result;
}

struct Erased<E>(PhantomData<fn() -> E>);

impl<R: Registry, E: EventOf<R> + Versioned> ErasedEvent<R> for Erased<E> {
    fn entry(&self) -> &'static Entry {
        E::__ENTRY
    }

    fn version(&self) -> u32 {
        E::VERSION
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
        block: Block<'_>,
        version: u32,
        budget: &mut Budget,
        staged: &mut Deferred<R>,
    ) -> Result {
        budget.spend_events::<E>(block.count)?;
        let mut decoder = Decoder::new(block.payload, *budget);
        E::decode(version, block.count, &mut decoder, staged.buffer())?;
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

/// An event with serde's traits, as are all the versions that it migrates from.
pub trait Versioned: Event + Serialize + DeserializeOwned {
    fn trace(tracer: &mut Tracer, versions: &mut Vec<Traced>) -> Result;
    fn decode(
        version: u32,
        count: usize,
        decoder: &mut Decoder<'_>,
        events: &mut Vec<Self>,
    ) -> Result;
}

impl<E: Event<__Lineage: Lineage<E>> + Serialize + DeserializeOwned> Versioned for E {
    fn trace(tracer: &mut Tracer, versions: &mut Vec<Traced>) -> Result {
        if let Some(previous) = E::__Lineage::previous() {
            (previous.trace)(tracer, versions)?;
        }
        versions.push(tracer.trace::<E>()?);
        Ok(())
    }

    fn decode(
        version: u32,
        count: usize,
        decoder: &mut Decoder<'_>,
        events: &mut Vec<Self>,
    ) -> Result {
        match E::__Lineage::previous() {
            _ if version == E::VERSION => E::decode_many(decoder, count, events),
            Some(previous) => (previous.decode)(version, count, decoder, events),
            None => Err(CodecError::invalid(format_args!("version {version} has no migration"))),
        }
    }
}

/// The version before `E`, with its type erased.
pub struct Previous<E> {
    trace: fn(&mut Tracer, &mut Vec<Traced>) -> Result,
    decode: fn(u32, usize, &mut Decoder<'_>, &mut Vec<E>) -> Result,
}

pub trait Lineage<E> {
    fn previous() -> Option<Previous<E>>;
}

impl<E> Lineage<E> for Original {
    fn previous() -> Option<Previous<E>> {
        None
    }
}

impl<E: Walk<FindPrevious<E>>> Lineage<E> for Migrated {
    fn previous() -> Option<Previous<E>> {
        let mut found = FindPrevious(None);
        E::walk(&mut found);
        found.0
    }
}

pub struct FindPrevious<E>(Option<Previous<E>>);

impl<E: From<Old>, Old: Versioned> Visit<E, Old> for FindPrevious<E> {
    fn visit(&mut self) {
        self.0 = Some(Previous {
            trace: Old::trace,
            decode: |version, count, decoder, events| {
                decoder.budget.spend_memory(count.saturating_mul(size_of::<Old>()))?;
                let mut old = Vec::new();
                Old::decode(version, count, decoder, &mut old)?;
                events.extend(old.into_iter().map(E::from));
                Ok(())
            },
        });
    }
}
