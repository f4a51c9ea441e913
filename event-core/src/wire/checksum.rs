use core::fmt::{self, Debug, Formatter};

use serde::Serialize;
use xxhash_rust::xxh64::Xxh64;

use super::encoder::{Encoder, Output};
use super::erased::Persistence;
use super::error::Step;
use super::{CodecError, Limits, SerdeRegistry};
use crate::queue::{DoubleBuffer, Store};
use crate::registry::walk::Visit;
use crate::{EventOf, Registry};

/// A checksum of a snapshot that is the same on every platform, to find desyncs.
///
/// It hashes encoded bytes, so use `BTreeMap` and `BTreeSet` in what it covers: the order of a hash
/// map differs from run to run.
///
/// ```
/// use event_core::{Checksum, prelude::*};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Event, Serialize, Deserialize)]
/// struct Shot(u8);
/// events!(<Shot>);
///
/// let (mut events, timers) = (Events::new(), Timers::<Shot>::new());
/// let before = Checksum::new().events(&events)?.value(&timers)?.finish();
/// events.send(Shot(1));
/// assert_ne!(Checksum::new().events(&events)?.value(&timers)?.finish(), before);
/// # Ok::<(), event_core::CodecError>(())
/// ```
pub struct Checksum(Encoder<Xxh64>);

impl Output for Xxh64 {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self.update(bytes);
    }
}

impl Checksum {
    /// A checksum of nothing.
    #[must_use]
    pub fn new() -> Self {
        // Nothing is decoded from a checksum, so it needs no limits.
        let limits = Limits { elements: usize::MAX, depth: usize::MAX, ..Limits::default() };
        Self(Encoder::new(Xxh64::new(0), limits))
    }

    /// Adds the readable and the pending events of every type that is not transient. The order of
    /// the registry's entries does not matter.
    ///
    /// # Errors
    ///
    /// If an event cannot be encoded.
    pub fn events(self, events: &impl SerdeRegistry) -> Result<Self, CodecError> {
        self.value(&events.__sum()?.to_le_bytes())
    }

    /// Adds any other part of a snapshot, such as timers, readers or the world.
    ///
    /// # Errors
    ///
    /// If the value cannot be encoded.
    pub fn value(mut self, value: &(impl Serialize + ?Sized)) -> Result<Self, CodecError> {
        self.0.value(value)?;
        Ok(self)
    }

    /// The checksum of all that was added, in that order.
    #[must_use]
    pub fn finish(&self) -> u64 {
        self.0.output.digest()
    }

    pub(super) fn of_queue<S>(name: &str, buffer: &DoubleBuffer<S>) -> Result<u64, CodecError>
    where
        S: Store<Event: Serialize>,
    {
        let (readable, store) = (buffer.view().readable(), buffer.store());
        if readable.is_empty() && store.pending_len() == 0 {
            return Ok(0);
        }
        let mut checksum = Self::new();
        (checksum.0.value(&(name, readable.len(), store.pending_len())))
            .and_then(|()| {
                readable.iter().chain(store.pending()).try_for_each(|e| checksum.0.value(e))
            })
            .map_err(|error| error.within(Step::Event(name)))?;
        Ok(checksum.finish())
    }
}

impl Default for Checksum {
    fn default() -> Self {
        Self::new()
    }
}

impl Debug for Checksum {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "Checksum({:016x})", self.finish())
    }
}

/// Adds up the hashes of the queues, since a sum does not depend on their order.
pub struct EventSums<'a, R> {
    pub events: &'a R,
    pub sum: Result<u64, CodecError>,
}

impl<R: Registry, E: EventOf<R, __EntryPersistence: Persistence<R, E>>> Visit<R, E>
    for EventSums<'_, R>
{
    fn visit(&mut self) {
        if let Ok(sum) = self.sum {
            self.sum = E::__EntryPersistence::sum(self.events).map(|hash| sum.wrapping_add(hash));
        }
    }
}
