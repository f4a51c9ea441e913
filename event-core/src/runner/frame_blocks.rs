//! The encoded events of the frame that is running, with one block for each type. The blocks are joined into
//! a packet to be recorded, or are compared with a recorded frame.

use core::ops::Range;

use crate::catalog::Description;
use crate::encoding::error::{CodecError, Result, Step};
use crate::encoding::limits::Budget;
use crate::frames::FrameCodec;
use crate::frames::routes::Routes;
use crate::frames::writer::FrameWriter;
use crate::record::RecordingError;
use crate::record::comparison::compare_frame;
use crate::record::file::{PREFIX_LEN, check_packet_len};
use crate::registry::Registry;

pub struct FrameBlocks<R: Registry> {
    pub codec: FrameCodec<R>,
    /// Whether `encode` does nothing, which saves time while recording is paused.
    pub is_off: bool,
    writer: FrameWriter,
    /// The first error in encoding this frame's events.
    failure: Option<CodecError>,
    /// A cache of what `record` returns: the encoded events of all types, joined together. It is cleared
    /// whenever the events of a type change.
    record: Vec<u8>,
}

impl<R: Registry> FrameBlocks<R> {
    pub fn new(codec: FrameCodec<R>) -> Self {
        let mut writer = FrameWriter::default();
        writer.start(codec.table.len());
        Self { codec, is_off: false, writer, failure: None, record: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.writer.start(self.codec.table.len());
        self.record.clear();
        self.failure = None;
    }

    /// How many events of the type at `index` in the codec's table are encoded so far.
    #[inline]
    pub fn count(&self, index: usize) -> usize {
        self.writer.block(index).0
    }

    /// Returns the events that are encoded so far, joined into one record. Its first `PREFIX_LEN` bytes are
    /// reserved for the record's prefix.
    #[inline]
    pub fn record(&mut self) -> Result<&mut [u8]> {
        match self.assemble() {
            Ok(()) => Ok(&mut self.record),
            Err(error) => {
                // Free the buffers, which a frame that was over the limit may have made very large.
                (self.record, self.writer) = Default::default();
                self.clear();
                Err(error)
            }
        }
    }

    /// Compares the events that are encoded so far with `recorded`, which is a recorded frame's number and
    /// its encoded events.
    pub fn compare(
        &mut self,
        routes: &Routes,
        recorded: (u64, &[u8]),
        scratch: &mut Vec<u8>,
    ) -> core::result::Result<(), RecordingError> {
        if let Some(error) = self.failure.clone() {
            return Err(RecordingError::Frame { frame: recorded.0, error });
        }
        compare_frame(&mut self.codec, routes, recorded, scratch, |(index, _), encoder| {
            let (count, payload) = self.writer.block(index);
            encoder.output.extend_from_slice(payload);
            Ok(count)
        })
    }

    fn assemble(&mut self) -> Result {
        if let Some(error) = self.failure.take() {
            return Err(error);
        }
        if !self.record.is_empty() {
            return Ok(());
        }
        self.record.resize(PREFIX_LEN, 0);
        self.codec.append_blocks(&self.writer, &[], &mut self.record)?;
        check_packet_len(self.record.len() - PREFIX_LEN)
    }

    /// Encodes the events in the range `part` of the queue of the type at `index`, in place of what was
    /// encoded for that type before. If `keeps_encoded` is set, the first events of that range are already
    /// encoded, and only the rest are added.
    pub fn encode(&mut self, index: usize, events: &R, part: Range<usize>, keeps_encoded: bool) {
        if self.is_off {
            return;
        }
        self.record.clear();
        if !keeps_encoded {
            self.writer.forget(index);
        }
        let event = self.codec.table[index];
        let rest = part.start + self.count(index)..part.end;
        let Description { layout, lines, .. } = &self.codec.description;
        let encoded = self.writer.extend(index, &mut Budget::new(self.codec.limits), |encoder| {
            let count = rest.len();
            event.encode_part(events, rest, layout, lines[index], encoder)?;
            Ok(count)
        });
        if let Err(error) = encoded {
            self.failure.get_or_insert(error.within(Step::Event(event.listing().name)));
            self.writer.forget(index);
        }
    }
}
