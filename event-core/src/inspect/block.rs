use core::fmt::{self, Debug, Formatter};

use crate::dynamic::{Value, Values};
use crate::encoding::limits::Limits;
use crate::frames::blocks;
use crate::record::RecordingError;
use crate::schema::Schema;

/// The events of one type in one frame. Nothing is decoded until you iterate over
/// [`events`](Self::events).
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub(crate) schema: &'a Schema,
    #[cfg(feature = "runner")]
    pub(crate) fingerprint: u64,
    pub(super) limits: Limits,
    pub(crate) frame: u64,
    pub(crate) encoded: blocks::EncodedBlock<'a>,
}

impl<'a> Block<'a> {
    /// Returns the index of the events' type in
    /// [`Reader::event_names`](crate::inspect::Reader::event_names).
    #[must_use]
    pub fn index(&self) -> usize {
        self.encoded.index
    }

    /// Returns the name of the events' type.
    #[must_use]
    pub fn name(&self) -> &'a str {
        &self.schema.events[self.index()].name
    }

    /// Returns whether the events' type is marked `#[event(input)]`. To find the inputs of a frame that a
    /// runner recorded, use [`Reader::inputs`](crate::inspect::Reader::inputs) instead.
    #[must_use]
    pub fn is_marked_input(&self) -> bool {
        self.schema.events[self.index()].input
    }

    /// Returns how many events the block holds, which is at least 1.
    #[must_use]
    pub fn count(&self) -> usize {
        self.encoded.count
    }

    /// Returns how many bytes the block's events take in the file.
    #[must_use]
    pub fn bytes(&self) -> usize {
        self.encoded.payload.len()
    }

    /// Iterates over the events in order, without allocating. Each event is checked when it is reached. A
    /// clone of the iterator continues from the same event.
    ///
    /// If an event does not match the schema, or takes the block over the `elements` or `depth` limit,
    /// the iterator yields an error and then ends.
    pub fn events(
        &self,
    ) -> impl Iterator<Item = Result<Value<'a>, RecordingError>> + Clone + use<'a> {
        let frame = self.frame;
        self.values()
            .map(move |value| value.map_err(|error| RecordingError::Frame { frame, error }))
    }

    pub(super) fn values(&self) -> Values<'a> {
        Values::of(self.encoded, self.schema, self.limits)
    }
}

/// Two blocks are equal if they have the same event name, the same number of events and the same bytes.
impl PartialEq for Block<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.name(), self.count(), self.encoded.payload)
            == (other.name(), other.count(), other.encoded.payload)
    }
}

impl Debug for Block<'_> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Block").field("name", &self.name()).field("count", &self.count()))
            .finish_non_exhaustive()
    }
}
