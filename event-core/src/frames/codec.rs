//! Encodes a registry's frame, and decodes a frame into a registry, for packets and recordings alike.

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

/// Encodes and decodes frames of the registry `R`. To decode, call `stage`, and then one of `commit`,
/// `send_staged` and `hand_over` to send the decoded events.
pub struct FrameCodec<R: Registry> {
    pub description: Description,
    /// One entry for each event that is not transient, in the order of the schema's events.
    pub table: Vec<&'static dyn StoredEvent<R>>,
    pub limits: Limits,
    /// The events that have been decoded but not yet sent.
    staged: Staged<R>,
    /// The indices in `table` of the types that have events in `staged`.
    staged_types: Vec<usize>,
    /// The scratch buffers of `append`, kept between calls only to reuse their allocations.
    writer: FrameWriter,
}

/// A guard that truncates `bytes` to the length `keep` when it is dropped, which undoes a partial write
/// after an error or a panic.
struct TruncateOnDrop<'a> {
    bytes: &'a mut Vec<u8>,
    keep: usize,
}

impl Drop for TruncateOnDrop<'_> {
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

    /// Returns whether `events` is the registry in which a runner collects its inputs. Events never become
    /// readable in such a registry, so its pending events are the ones to encode.
    pub fn are_inputs(&self, events: &R) -> bool {
        matches!(*self.table, [first, ..] if first.is_of_inputs(events))
    }

    /// Appends `head` and then the encoded frame of `events` to `bytes`. After an error or a panic, `bytes`
    /// is unchanged. `head` counts toward the limit on bytes, as the frame does.
    pub fn append(
        &mut self,
        events: &R,
        head: &[u8],
        bytes: &mut Vec<u8>,
    ) -> Result<(), CodecError> {
        // Take the writer out of `self`, so that an error drops it. That frees the memory which an
        // oversized frame made it allocate.
        let mut writer = mem::take(&mut self.writer);
        self.encode_blocks(events, &mut writer)?;
        self.append_blocks(&writer, head, bytes)?;
        self.writer = writer;
        Ok(())
    }

    fn encode_blocks(&self, events: &R, writer: &mut FrameWriter) -> Result<(), CodecError> {
        let Description { layout, lines, .. } = &self.description;
        let mut budget = Budget::new(self.limits);
        let are_inputs = self.are_inputs(events);
        writer.start(self.table.len());
        for (index, event) in self.table.iter().enumerate() {
            let encoded = writer.extend(index, &mut budget, |encoder| {
                if !are_inputs {
                    return event.encode_checked(events, layout, lines[index], encoder);
                }
                let state = event.state(events);
                let count = state.held + state.pending;
                event.encode_part(events, 0..count, layout, lines[index], encoder)?;
                Ok(count)
            });
            if let Err(error) = encoded {
                return Err(error.within(Step::Event(event.listing().name)));
            }
        }
        Ok(())
    }

    /// Appends `head` and then the frame that `writer` holds to `bytes`, and checks the result against the
    /// limits. After an error or a panic, `bytes` is unchanged.
    #[inline]
    pub fn append_blocks(
        &mut self,
        writer: &FrameWriter,
        head: &[u8],
        bytes: &mut Vec<u8>,
    ) -> Result<(), CodecError> {
        let mut guard = TruncateOnDrop { keep: bytes.len(), bytes };
        guard.bytes.extend_from_slice(head);
        let (count, spent) = writer.assemble(self.limits, guard.bytes)?;
        let added = &guard.bytes[guard.keep..];
        self.check_memory(&added[head.len()..], count, spent)?;
        self.limits.check_bytes(added.len())?;
        guard.keep = guard.bytes.len();
        Ok(())
    }

    /// Fails if decoding the encoded `frame` would exceed the limit on memory. `count` is the number of
    /// events in the frame, and `spent` is what encoding them used of the limits.
    #[inline]
    fn check_memory(
        &mut self,
        frame: &[u8],
        count: usize,
        spent: Budget,
    ) -> Result<(), CodecError> {
        // Only decoding measures the memory of nested values. So compute an upper bound, and decode the
        // frame as a test only if that bound is over the limit.
        let nested = self.description.sizes.memory_bound(spent.elements - count, frame.len());
        if spent.memory.saturating_add(nested) > self.limits.memory {
            self.stage_own(frame)?;
            self.discard_staged();
        }
        Ok(())
    }

    /// Decodes a frame that was written with this build's schema into `staged`.
    fn stage_own(&mut self, frame: &[u8]) -> Result<(), CodecError> {
        self.stage(frame, self.table.len(), |table, index| {
            Some(Route { index, version: table[index].version() })
        })
    }

    /// Decodes the blocks of `frame` into `staged`, without sending their events. After an error, nothing
    /// is staged.
    ///
    /// `types` is the number of events in the schema with which the frame was written. `route` is given the
    /// table and a block's index in that schema. It returns which of this build's events the block holds,
    /// or `None` to skip the block.
    pub fn stage(
        &mut self,
        frame: &[u8],
        types: usize,
        route: impl Fn(&[&dyn StoredEvent<R>], usize) -> Option<Route>,
    ) -> Result<(), CodecError> {
        // An earlier call may have left staged events behind, if an event's `Deserialize` or `merge`
        // panicked.
        self.discard_staged();
        self.limits.check_bytes(frame.len())?;
        let mut budget = Budget::new(self.limits);
        // With `dyn`, `for_each_block` is not compiled again for each registry.
        let stage_one: &mut dyn FnMut(EncodedBlock<'_>) -> Result<(), CodecError> = &mut |block| {
            let Some(route) = route(&self.table, block.index) else { return Ok(()) };
            (self.stage_block(block, route, &mut budget))
                .map_err(|error| error.within(Step::Event(self.table[route.index].listing().name)))
        };
        let staged = for_each_block(frame, types, stage_one);
        if staged.is_err() {
            self.discard_staged();
        }
        staged
    }

    /// Sends the events that `stage` decoded to `events`. They already made up a whole frame when they were
    /// encoded, so a coalescing queue does not merge them with each other.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn commit(&mut self, events: &mut R) {
        for &index in &self.staged_types {
            self.table[index].commit(&mut self.staged, events, Origin::caller());
        }
        self.staged_types.clear();
    }

    /// Offers the events that `stage` decoded to `sink`, and returns how many of them the sink refused.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn hand_over(&mut self, sink: &mut (impl PacketSink<R> + ?Sized)) -> usize {
        let handed_back = sink.__take(&mut self.staged);
        self.staged_types.clear();
        handed_back
    }

    /// Sends the events that `stage` decoded to `events` as ordinary sends. Unlike with `commit`, a
    /// coalescing queue may merge them with each other.
    #[cfg(feature = "record")]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn send_staged(&mut self, events: &mut R) {
        for &index in &self.staged_types {
            self.table[index].send_staged(&mut self.staged, events, Origin::caller());
        }
        self.staged_types.clear();
    }

    /// Returns the index in `table` of the event with this listing (its name and field in the registry), or
    /// `None` if the event is transient.
    #[cfg(feature = "runner")]
    pub fn position(&self, listing: &crate::registry::routing::listing::Listing) -> Option<usize> {
        let index = self.schema().position(listing.name)?;
        (self.table[index].listing() == listing).then_some(index)
    }

    /// Decodes a block that was written with this build's schema, and sends its events to `events`.
    #[cfg(feature = "runner")]
    pub fn send_block(
        &mut self,
        block: EncodedBlock<'_>,
        events: &mut R,
    ) -> Result<(), CodecError> {
        let (index, event) = (block.index, self.table[block.index]);
        let route = Route { index, version: event.version() };
        self.discard_staged();
        if let Err(error) = self.stage_block(block, route, &mut Budget::new(self.limits)) {
            return Err(error.within(Step::Event(event.listing().name)));
        }
        self.send_staged(events);
        Ok(())
    }

    /// Decodes `block` as the event that `route` names, which migrates an older version. Then encodes the
    /// events again with `encoder`, and returns that new payload.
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

/// Fails if the queue of `event` has no room for `count` more pending events, and so would drop some.
pub fn check_room<R: Registry>(
    event: &dyn StoredEvent<R>,
    count: usize,
    events: &R,
) -> Result<(), CodecError> {
    let room = event.state(events).room;
    if count <= room { Ok(()) } else { Err(no_room(event.listing().name, count, room)) }
}

#[cold]
fn no_room(name: &str, count: usize, room: usize) -> CodecError {
    let message = format!(
        "the frame has {count} of these events, but their queue has room for {room}; send it when \
         none are pending, and give a ring the capacity that the frame was written with"
    );
    CodecError::new(CodecErrorKind::OverLimit, message).within(Step::Event(name))
}
