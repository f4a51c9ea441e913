use core::fmt::{self, Debug, Formatter};
use core::mem;

use super::blocks::{for_each_block, prepend};
use crate::catalog::{Description, Staged, StoredEvent};
use crate::encoding::encoder::Encoder;
use crate::encoding::error::Step;
use crate::encoding::limits::Budget;
use crate::queue::Origin;
use crate::{CodecError, Limits, Registry, Schema, SchemaError, SerdeRegistry};

/// Turns a frame's events into a packet of bytes, and a packet into sends.
///
/// A packet does not describe itself, so peers compare [`Schema::fingerprint`]s once, before the
/// first one: a packet of another schema can decode as the wrong events, with no error.
///
/// Keep the codec between frames: once warm, it allocates nothing for plain data.
///
/// ```
/// use event_core::{Codec, prelude::*};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Event, Serialize, Deserialize)]
/// struct Chat(String);
/// events!(<Chat>);
///
/// let (mut here, mut there) = (Events::new(), Events::new());
/// here.send(Chat("gg".into()));
/// here.swap_buffers();
///
/// let mut codec = Codec::<Events>::new()?;
/// let mut packet = Vec::new();
/// codec.encode(&here, &mut packet)?;
/// codec.decode(&packet, &mut there)?;
/// there.swap_buffers();
/// assert_eq!(there.read::<Chat>()[0].0, "gg");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Codec<R: Registry> {
    description: Description,
    /// In the order of the schema's events.
    pub(crate) table: Vec<&'static dyn StoredEvent<R>>,
    pub(crate) limits: Limits,
    staged: Staged<R>,
    /// The types that `staged` holds.
    staged_types: Vec<usize>,
}

/// Where the events of a block go.
#[derive(Clone, Copy)]
pub(crate) struct Route {
    /// The type's place in the codec's table.
    pub index: usize,
    /// The version that the block was written at.
    pub version: u32,
}

/// Gives a buffer back to its owner however encoding ends, cut to the length to keep.
struct BufferLoan<'a> {
    owner: &'a mut Vec<u8>,
    encoder: Encoder,
    keep: usize,
}

impl Drop for BufferLoan<'_> {
    fn drop(&mut self) {
        *self.owner = mem::take(&mut self.encoder.output);
        self.owner.truncate(self.keep);
    }
}

impl<R: SerdeRegistry> Codec<R> {
    /// A codec with the default [`Limits`].
    ///
    /// # Errors
    ///
    /// As for [`Schema::of`].
    pub fn new() -> Result<Self, SchemaError> {
        let table = R::__table().0;
        let description = Description::of_table(&table)?;
        let (limits, staged) = (Limits::default(), Staged::new());
        Ok(Self { description, table, limits, staged, staged_types: Vec::new() })
    }
}

impl<R: Registry> Codec<R> {
    /// Changes the limits. Give both ends of a connection the same ones.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The schema of the packets.
    #[must_use]
    pub fn schema(&self) -> &Schema {
        &self.description.schema
    }

    /// Replaces the contents of `packet` with the readable events, transient ones aside.
    ///
    /// # Errors
    ///
    /// If an event cannot be encoded or was drained since the swap, or the frame is over a limit.
    /// `packet` is then empty.
    pub fn encode(&mut self, events: &R, packet: &mut Vec<u8>) -> Result<(), CodecError> {
        packet.clear();
        self.append(events, packet)
    }

    /// Sends the events of a packet: all of them, or on an error none.
    ///
    /// They are ordinary sends, so a full ring counts drops, and they can coalesce with events that
    /// are pending. They do not merge with each other, since they were a frame already.
    ///
    /// # Errors
    ///
    /// If the bytes are not exactly one packet of this schema, or are over a limit.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn decode(&mut self, packet: &[u8], events: &mut R) -> Result<(), CodecError> {
        self.stage_own(packet)?;
        self.commit(events);
        Ok(())
    }

    /// Adds a packet to `bytes`, or on an error or a panic nothing.
    pub(crate) fn append(&mut self, events: &R, bytes: &mut Vec<u8>) -> Result<(), CodecError> {
        let (keep, encoder) = (bytes.len(), Encoder::new(mem::take(bytes), self.limits));
        let mut loan = BufferLoan { owner: bytes, encoder, keep };
        self.encode_blocks(events, &mut loan.encoder)?;
        loan.keep = loan.encoder.output.len();
        Ok(())
    }

    fn encode_blocks(&mut self, events: &R, encoder: &mut Encoder) -> Result<(), CodecError> {
        let start = encoder.output.len();
        let Description { layout, lines, .. } = &self.description;
        let (mut blocks, mut total) = (0_usize, 0);
        for (index, event) in self.table.iter().enumerate() {
            let block_start = encoder.output.len();
            let count = (event.encode_checked(events, layout, lines[index], encoder))
                .map_err(|error| error.within(Step::Event(event.entry().name)))?;
            if count > 0 {
                prepend(encoder, block_start, &(index, count, encoder.output.len() - block_start))?;
                (blocks, total) = (blocks + 1, total + count);
            }
        }
        prepend(encoder, start, &blocks)?;

        let packet = &encoder.output[start..];
        self.limits.check_bytes(packet.len())?;
        // Only decoding sees the sizes of nested values. It runs if they might be over the limit.
        let nested =
            self.description.sizes.memory_bound(encoder.budget.elements - total, packet.len());
        if encoder.budget.memory.saturating_add(nested) > self.limits.memory {
            self.stage_own(packet)?;
            self.discard_staged();
        }
        Ok(())
    }

    fn stage_own(&mut self, packet: &[u8]) -> Result<(), CodecError> {
        self.stage(packet, self.table.len(), |table, index, _| {
            Some(Route { index, version: table[index].version() })
        })
    }

    /// Decodes the blocks for which `route`, given a block's index and count, has a place.
    pub(crate) fn stage(
        &mut self,
        packet: &[u8],
        types: usize,
        mut route: impl FnMut(&[&dyn StoredEvent<R>], usize, usize) -> Option<Route>,
    ) -> Result<(), CodecError> {
        // A panic in an event's `Deserialize` or `merge` leaves events here.
        self.discard_staged();
        self.limits.check_bytes(packet.len())?;
        let mut budget = Budget::new(self.limits);
        for_each_block(packet, types, |block| {
            let Some(route) = route(&self.table, block.index, block.count) else { return Ok(()) };
            let event = self.table[route.index];
            self.staged_types.push(route.index);
            (event.stage(block.count, block.payload, route.version, &mut budget, &mut self.staged))
                .map_err(|error| error.within(Step::Event(event.entry().name)))
        })
        .map_err(CodecError::with_advice_on_limits)
        .inspect_err(|_| self.discard_staged())
    }

    #[cfg_attr(feature = "trace", track_caller)]
    pub(crate) fn commit(&mut self, events: &mut R) {
        for &index in &self.staged_types {
            self.table[index].commit(&mut self.staged, events, Origin::caller());
        }
        self.staged_types.clear();
    }

    /// The payload of a block of an older version, at the current version.
    #[cfg(feature = "record")]
    pub(crate) fn migrate(
        &mut self,
        block: super::blocks::Block<'_>,
        route: Route,
        budget: &mut Budget,
    ) -> Result<Vec<u8>, CodecError> {
        self.discard_staged();
        self.staged_types.push(route.index);
        let (event, mut encoder) = (self.table[route.index], Encoder::new(Vec::new(), self.limits));
        event
            .stage(block.count, block.payload, route.version, budget, &mut self.staged)
            .map_err(CodecError::with_advice_on_limits)?;
        event.encode_staged(&mut self.staged, &mut encoder)?;
        self.staged_types.clear();
        Ok(encoder.output)
    }

    fn discard_staged(&mut self) {
        if !self.staged_types.is_empty() {
            self.staged.clear();
            self.staged_types.clear();
        }
    }
}

impl<R: Registry> Debug for Codec<R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Codec").field("limits", &self.limits).finish_non_exhaustive()
    }
}
