//! `Checksum`, which peers compare to find a desync.

use core::fmt::{self, Debug, Formatter};

use serde::Serialize;

use crate::catalog::SerdeRegistry;
use crate::encoding::digest::{Digest, digest};
use crate::encoding::error::CodecError;

/// A checksum of a game's events and state, to find desyncs. It is the same on every platform.
///
/// It hashes what `Serialize` writes. The order of the entries in a
/// [map or a hash set](crate::manual::rollback#maps-and-sets) does not affect the checksum, at any depth,
/// unless the collection's type is known to keep an order. All NaNs hash as the same value.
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
pub struct Checksum(Digest);

impl Checksum {
    /// Creates a checksum to which nothing has been added.
    #[must_use]
    pub fn new() -> Self {
        Self(digest())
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

    /// Adds any serializable part of the game, such as timers, readers or the world.
    ///
    /// # Errors
    ///
    /// If the value cannot be encoded.
    pub fn value(mut self, value: &(impl Serialize + ?Sized)) -> Result<Self, CodecError> {
        self.0.value(value)?;
        Ok(self)
    }

    /// Returns the checksum of everything that was added. It depends on the order in which the parts were
    /// added.
    #[must_use]
    pub fn finish(&self) -> u64 {
        self.0.hash()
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
