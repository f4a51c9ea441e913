use core::fmt::{self, Debug, Formatter};

use crate::dynamic::{Value, Values};
use crate::encoding::limits::Limits;
use crate::frames::blocks;
use crate::record::RecordingError;
use crate::schema::Schema;

/// The events of one type in one frame. Nothing is decoded until [`events`](Self::events) is read.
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
    /// The type's place in [`Reader::event_names`](crate::inspect::Reader::event_names).
    #[must_use]
    pub fn index(&self) -> usize {
        self.encoded.index
    }

    /// The type's name.
    #[must_use]
    pub fn name(&self) -> &'a str {
        &self.schema.events[self.index()].name
    }

    /// Whether the type is marked `#[event(input)]`. For a runner's frame, see
    /// [`Reader::inputs`](crate::inspect::Reader::inputs) instead.
    #[must_use]
    pub fn is_marked_input(&self) -> bool {
        self.schema.events[self.index()].input
    }

    /// How many events there are, which is at least 1.
    #[must_use]
    pub fn count(&self) -> usize {
        self.encoded.count
    }

    /// How many bytes they take in the file.
    #[must_use]
    pub fn bytes(&self) -> usize {
        self.encoded.payload.len()
    }

    /// The events in order, each checked as it is taken, with no allocation. A clone of the
    /// iterator keeps its place.
    ///
    /// An event that does not match the schema, or takes the block over the `elements` or `depth`
    /// limit, is an error and the last item.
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

/// Blocks are equal if they have one name and the same bytes for as many events.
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
