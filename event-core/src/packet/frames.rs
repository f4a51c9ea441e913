//! A frame's events as bytes and back, for packets and recordings alike.

use core::mem;

use super::blocks::{Block, for_each_block, prepend};
use super::routes::Route;
use crate::catalog::{Description, PacketSink, SerdeRegistry, Staged, StoredEvent};
use crate::encoding::encoder::Encoder;
use crate::encoding::error::{CodecError, CodecErrorKind, Step};
use crate::encoding::limits::{Budget, Limits};
use crate::queue::Origin;
use crate::registry::Registry;
use crate::schema::{Schema, SchemaError};

pub struct FrameCodec<R: Registry> {
    pub description: Description,
    /// In the order of the schema's events.
    pub table: Vec<&'static dyn StoredEvent<R>>,
    pub limits: Limits,
    staged: Staged<R>,
    /// The types that `staged` holds.
    staged_types: Vec<usize>,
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

impl<R: SerdeRegistry> FrameCodec<R> {
    pub fn new(limits: Limits) -> Result<Self, SchemaError> {
        let table = R::__table();
        let description = Description::of_table(&table)?;
        Ok(Self { description, table, limits, staged: Staged::new(), staged_types: Vec::new() })
    }
}

impl<R: Registry> FrameCodec<R> {
    pub fn schema(&self) -> &Schema {
        &self.description.schema
    }

    /// Marks `events` as a runner's inputs. Those never become readable, so they are encoded as they wait.
    #[cfg(feature = "runner")]
    #[inline]
    pub fn mark_as_inputs(&self, events: &mut R) {
        if let Some(event) = self.table.first() {
            event.mark_as_inputs(events);
        }
    }

    pub fn are_inputs(&self, events: &R) -> bool {
        self.table.first().is_some_and(|event| event.is_of_inputs(events))
    }

    /// Adds `head` and the readable events to `bytes`, or on an error or a panic nothing. Both count
    /// toward the limit on bytes.
    pub fn append(
        &mut self,
        events: &R,
        head: &[u8],
        bytes: &mut Vec<u8>,
    ) -> Result<(), CodecError> {
        let (keep, encoder) = (bytes.len(), Encoder::new(mem::take(bytes), self.limits));
        let mut loan = BufferLoan { owner: bytes, encoder, keep };
        loan.encoder.output.extend_from_slice(head);
        self.encode_blocks(events, &mut loan.encoder)?;
        self.limits.check_bytes(loan.encoder.output.len() - keep)?;
        loan.keep = loan.encoder.output.len();
        Ok(())
    }

    fn encode_blocks(&mut self, events: &R, encoder: &mut Encoder) -> Result<(), CodecError> {
        let start = encoder.output.len();
        let Description { layout, lines, .. } = &self.description;
        let (mut blocks, mut total, are_inputs) = (0_usize, 0, self.are_inputs(events));
        for (index, event) in self.table.iter().enumerate() {
            let block_start = encoder.output.len();
            let encoded = if are_inputs {
                let state = event.state(events);
                let count = state.held + state.pending;
                event.encode_part(events, 0..count, layout, lines[index], encoder).map(|()| count)
            } else {
                event.encode_checked(events, layout, lines[index], encoder)
            };
            let count = encoded.map_err(|error| error.within(Step::Event(event.listing().name)))?;
            if count > 0 {
                prepend(encoder, block_start, &(index, count, encoder.output.len() - block_start))?;
                (blocks, total) = (blocks + 1, total + count);
            }
        }
        prepend(encoder, start, &blocks)?;

        self.check_memory(&encoder.output[start..], total, encoder.budget)
    }

    /// Refuses a packet of `count` events, which took `spent` to encode, if it is too large to decode.
    #[inline]
    pub fn check_memory(
        &mut self,
        packet: &[u8],
        count: usize,
        spent: Budget,
    ) -> Result<(), CodecError> {
        // Only decoding sees the sizes of nested values. It runs if they might be over the limit.
        let nested = self.description.sizes.memory_bound(spent.elements - count, packet.len());
        if spent.memory.saturating_add(nested) > self.limits.memory {
            self.stage_own(packet)?;
            self.discard_staged();
        }
        Ok(())
    }

    fn stage_own(&mut self, packet: &[u8]) -> Result<(), CodecError> {
        self.stage(packet, self.table.len(), |table, index| {
            Some(Route { index, version: table[index].version() })
        })
    }

    /// Decodes the blocks for which `route`, given a block's index, has a place.
    pub fn stage(
        &mut self,
        packet: &[u8],
        types: usize,
        route: impl Fn(&[&dyn StoredEvent<R>], usize) -> Option<Route>,
    ) -> Result<(), CodecError> {
        // A panic in an event's `Deserialize` or `merge` leaves events here.
        self.discard_staged();
        self.limits.check_bytes(packet.len())?;
        let mut budget = Budget::new(self.limits);
        for_each_block(packet, types, |block| {
            let Some(route) = route(&self.table, block.index) else { return Ok(()) };
            (self.stage_block(block, route, &mut budget))
                .map_err(|error| error.within(Step::Event(self.table[route.index].listing().name)))
        })
        .inspect_err(|_| self.discard_staged())
    }

    #[cfg_attr(feature = "trace", track_caller)]
    pub fn commit(&mut self, events: &mut R) {
        for &index in &self.staged_types {
            self.table[index].commit(&mut self.staged, events, Origin::caller());
        }
        self.staged_types.clear();
    }

    /// Like `commit`, to a sink. Returns how many events it handed back.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn hand_over(&mut self, sink: &mut (impl PacketSink<R> + ?Sized)) -> usize {
        let handed_back = sink.__take(&mut self.staged);
        self.staged_types.clear();
        handed_back
    }

    /// Like `commit`, for events that may merge with each other.
    #[cfg(feature = "record")]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn send_staged(&mut self, events: &mut R) {
        for &index in &self.staged_types {
            self.table[index].send_staged(&mut self.staged, events, Origin::caller());
        }
        self.staged_types.clear();
    }

    /// The place in the table of an event that is not transient.
    #[cfg(feature = "runner")]
    pub fn position(&self, listing: &crate::registry::routing::listing::Listing) -> Option<usize> {
        self.schema().position(listing.name).filter(|&index| self.table[index].listing() == listing)
    }

    /// Sends the events of one of this build's blocks.
    #[cfg(feature = "runner")]
    pub fn send_block(&mut self, block: Block<'_>, events: &mut R) -> Result<(), CodecError> {
        let (index, event) = (block.index, self.table[block.index]);
        let route = Route { index, version: event.version() };
        self.discard_staged();
        (self.stage_block(block, route, &mut Budget::new(self.limits)))
            .map_err(|error| error.within(Step::Event(event.listing().name)))?;
        self.send_staged(events);
        Ok(())
    }

    /// The payload of a block, as `encoder` writes this build's events.
    #[cfg(feature = "record")]
    pub fn encode_anew(
        &mut self,
        block: Block<'_>,
        route: Route,
        budget: &mut Budget,
        mut encoder: Encoder,
    ) -> Result<Vec<u8>, CodecError> {
        self.discard_staged();
        self.stage_block(block, route, budget)?;
        self.table[route.index].encode_staged(&mut self.staged, &mut encoder)?;
        self.staged_types.clear();
        Ok(encoder.output)
    }

    fn stage_block(
        &mut self,
        block: Block<'_>,
        route: Route,
        budget: &mut Budget,
    ) -> Result<(), CodecError> {
        self.staged_types.push(route.index);
        self.table[route.index]
            .stage(block.count, block.payload, route.version, budget, &mut self.staged)
            .map_err(CodecError::with_advice_on_limits)
    }

    fn discard_staged(&mut self) {
        if !self.staged_types.is_empty() {
            self.staged.clear();
            self.staged_types.clear();
        }
    }
}

/// Refuses `count` events if their queue would drop one.
pub fn check_room<R: Registry>(
    event: &dyn StoredEvent<R>,
    count: usize,
    events: &R,
) -> Result<(), CodecError> {
    let room = event.state(events).room;
    if count <= room {
        return Ok(());
    }
    let message = format!(
        "the frame has {count} of these events, but their queue has room for {room}; send it when \
         none are pending, and give a ring the capacity that the frame was written with"
    );
    Err(CodecError::new(CodecErrorKind::OverLimit, message)
        .within(Step::Event(event.listing().name)))
}
