//! A frame's events as bytes and back, for packets and recordings alike.

use core::mem;

use super::blocks::{EncodedBlock, for_each_block};
use super::routes::Route;
use super::writer::FrameWriter;
use crate::catalog::{Description, PacketSink, SerdeRegistry, Staged, StoredEvent};
#[cfg(feature = "record")]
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
    /// It is kept for its capacity.
    writer: FrameWriter,
}

/// Cuts a buffer back to the length to keep, also after a panic.
struct CutBack<'a> {
    bytes: &'a mut Vec<u8>,
    keep: usize,
}

impl Drop for CutBack<'_> {
    fn drop(&mut self) {
        self.bytes.truncate(self.keep);
    }
}

impl<R: SerdeRegistry> FrameCodec<R> {
    pub fn new(limits: Limits) -> Result<Self, SchemaError> {
        let table = R::__table();
        let description = Description::of_table(&table)?;
        let (staged, writer) = (Staged::new(), FrameWriter::default());
        Ok(Self { description, table, limits, staged, staged_types: Vec::new(), writer })
    }
}

impl<R: Registry> FrameCodec<R> {
    pub fn schema(&self) -> &Schema {
        &self.description.schema
    }

    /// Whether `events` are a runner's inputs. Those never become readable, so they are encoded as they wait.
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
        // An error drops the writer, which frees what a frame that was too large took.
        let mut writer = mem::take(&mut self.writer);
        self.encode_blocks(events, &mut writer)?;
        self.append_blocks(&writer, head, bytes)?;
        self.writer = writer;
        Ok(())
    }

    fn encode_blocks(&self, events: &R, writer: &mut FrameWriter) -> Result<(), CodecError> {
        let Description { layout, lines, .. } = &self.description;
        let (mut budget, are_inputs) = (Budget::new(self.limits), self.are_inputs(events));
        writer.start(self.table.len());
        for (index, event) in self.table.iter().enumerate() {
            let encoded = writer.extend(index, &mut budget, |encoder| {
                if !are_inputs {
                    return event.encode_checked(events, layout, lines[index], encoder);
                }
                let state = event.state(events);
                let count = state.held + state.pending;
                event.encode_part(events, 0..count, layout, lines[index], encoder).map(|()| count)
            });
            encoded.map_err(|error| error.within(Step::Event(event.listing().name)))?;
        }
        Ok(())
    }

    /// Like `append`, for the events that `writer` holds.
    #[inline]
    pub fn append_blocks(
        &mut self,
        writer: &FrameWriter,
        head: &[u8],
        bytes: &mut Vec<u8>,
    ) -> Result<(), CodecError> {
        let mut guard = CutBack { keep: bytes.len(), bytes };
        guard.bytes.extend_from_slice(head);
        let (count, spent) = writer.assemble(self.limits, guard.bytes)?;
        let added = &guard.bytes[guard.keep..];
        self.check_memory(&added[head.len()..], count, spent)?;
        self.limits.check_bytes(added.len())?;
        guard.keep = guard.bytes.len();
        Ok(())
    }

    /// Refuses a packet of `count` events, which took `spent` to encode, if it is too large to decode.
    #[inline]
    fn check_memory(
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
    pub fn send_block(
        &mut self,
        block: EncodedBlock<'_>,
        events: &mut R,
    ) -> Result<(), CodecError> {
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
        block: EncodedBlock<'_>,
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
        block: EncodedBlock<'_>,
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
