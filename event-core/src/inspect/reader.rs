use alloc::collections::BTreeMap;
use core::fmt::{self, Debug, Formatter};
use std::io::{Read, Seek};

use super::block::Block;
use crate::dynamic::first_difference;
use crate::encoding::limits::Limits;
use crate::frames::blocks::{self, for_each_block};
use crate::mismatch::Mismatch;
use crate::record::RecordingError;
use crate::record::file::{Bookmark, Checkpoint, Entry, FIRST_GUESS_KEY, FileReader};
use crate::schema::Schema;
use crate::schema::shape::Shape;

/// Reads a recording of any format version, entry by entry. It holds one frame in memory at a time, and
/// does its own buffering. The [module](crate::inspect) has an example.
pub struct Reader<Rd> {
    file: FileReader<Rd>,
    fingerprint: u64,
}

impl<Rd: Read> Reader<Rd> {
    /// Opens a recording.
    ///
    /// # Errors
    ///
    /// If the header cannot be read.
    pub fn new(reader: Rd) -> Result<Self, RecordingError> {
        let file = FileReader::open(reader)?;
        Ok(Self { fingerprint: file.header.schema.fingerprint(), file })
    }

    /// Reads the next entry and checks its checksum, or returns `None` at the end mark.
    ///
    /// # Errors
    ///
    /// If the recording is truncated or corrupt here, or a frame is over the `bytes` limit. After
    /// an error, the reader stays stopped until you seek.
    pub fn next_entry(&mut self) -> Result<Option<Entry>, RecordingError> {
        self.file.next_entry()
    }

    /// Reads the checkpoint that comes before the next frame, if there is one, including its state. This
    /// works like [`Replay::checkpoint`](crate::Replay::checkpoint).
    ///
    /// # Errors
    ///
    /// If the checkpoint is truncated or corrupt.
    pub fn checkpoint(&mut self) -> Result<Option<Checkpoint>, RecordingError> {
        self.file.checkpoint()
    }

    /// Once the reader is at the end mark, checks that no other recording was appended to this one.
    ///
    /// # Errors
    ///
    /// [`SecondRecording`](RecordingError::SecondRecording) if another recording follows. It also fails if
    /// the underlying reader does.
    pub fn check_alone(&mut self) -> Result<(), RecordingError> {
        self.file.check_alone()
    }

    /// Once the reader is at the end mark, reads and discards whatever follows, such as a second
    /// recording, and returns the number of bytes. Before the end mark, it reads nothing.
    ///
    /// # Errors
    ///
    /// If the reader fails.
    pub fn skip_trailing_bytes(&mut self) -> Result<u64, RecordingError> {
        Ok(self.file.drain_after_end()?)
    }
}

impl<Rd> Reader<Rd> {
    /// Changes the limits on a frame. The `memory` limit does not apply, since this reader builds no Rust
    /// values.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.file.limits = limits.or(Limits::FOR_RECORDINGS);
        self
    }

    /// Returns the version of the file's format.
    #[must_use]
    pub fn format(&self) -> u32 {
        self.file.header.format as u32
    }

    /// Returns the named values in the recording's header, which were set when the recording was started.
    #[must_use]
    pub fn metadata(&self) -> &BTreeMap<String, String> {
        &self.file.header.metadata
    }

    /// In the crash report of a `Rollback`, returns the number of the first frame that was not confirmed.
    /// From that frame on, the reports of two peers can differ even though the peers are in sync.
    #[must_use]
    pub fn first_guess(&self) -> Option<u64> {
        self.metadata().get(FIRST_GUESS_KEY)?.parse().ok()
    }

    /// Returns the schema of the build that wrote the recording.
    #[must_use]
    pub fn schema(&self) -> &Schema {
        &self.file.header.schema
    }

    /// Returns the name of each type of event in the schema, sorted.
    pub fn event_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.schema().events.iter().map(|event| event.name.as_str())
    }

    /// Returns the names of the variants of the event type at `index` in
    /// [`event_names`](Self::event_names), in declaration order. There are none unless the type is an
    /// enum, or a newtype around an enum.
    pub fn variant_names(&self, index: usize) -> impl ExactSizeIterator<Item = &str> {
        let Schema { events, types } = self.schema();
        let variants = match events.get(index).map(|event| types.resolve(&event.shape)) {
            Some(Shape::Enum(variants)) => variants.as_slice(),
            _ => &[],
        };
        variants.iter().map(|variant| variant.name.as_str())
    }

    /// Returns the number of the next frame. A recording need not start at frame 0: the file of a
    /// [`FlightRecorder`](crate::FlightRecorder) or of a `Runner`, such as a crash report, may start later.
    #[must_use]
    pub fn frames(&self) -> u64 {
        self.file.frames()
    }

    /// Returns a bookmark for the point before the next entry. Pass it to [`go_to`](Self::go_to) to come
    /// back.
    #[must_use]
    pub fn bookmark(&self) -> Bookmark {
        self.file.bookmark()
    }

    /// Returns the events of the frame that was just read, with one block for each type that has any,
    /// sorted by name. The list is empty if the last entry was not a frame.
    ///
    /// # Errors
    ///
    /// If the recorder refused that frame, or its bytes cannot be split into the events of each type.
    pub fn blocks(&self) -> Result<Vec<Block<'_>>, RecordingError> {
        self.file.packet()?.map_or(Ok(Vec::new()), |packet| self.blocks_of(packet))
    }

    /// Returns the events that entered the frame just read through the `inputs` of a `Runner`, with one block
    /// for each type. Returns `None` for a frame that a `Recorder` or a `FlightRecorder` recorded; the inputs
    /// of such a frame are its events that are marked `input`.
    ///
    /// # Errors
    ///
    /// If the recorded bytes cannot be split into the inputs of each type.
    pub fn inputs(&self) -> Result<Option<Vec<Block<'_>>>, RecordingError> {
        self.file.inputs().map(|packet| self.blocks_of(packet)).transpose()
    }

    fn blocks_of<'a>(&'a self, packet: &'a [u8]) -> Result<Vec<Block<'a>>, RecordingError> {
        let mut blocks = Vec::new();
        for_each_block(packet, self.schema().events.len(), |encoded| {
            blocks.push(self.block(encoded));
            Ok(())
        })
        .map_err(|error| self.file.in_frame(error))?;
        Ok(blocks)
    }

    /// Compares the frame that this reader just read with the frame that `other` just read. In the
    /// result, this reader's side is `recorded`, and the side of `other` is `actual`.
    ///
    /// Events are paired by name and fields by their order, so the schemas may differ. No event is
    /// migrated, and all NaNs count as equal.
    ///
    /// # Errors
    ///
    /// If either frame was refused or cannot be decoded.
    pub fn first_difference<Other>(
        &self,
        other: &Reader<Other>,
    ) -> Result<Option<Mismatch>, RecordingError> {
        if self.fingerprint == other.fingerprint && self.file.packet()? == other.file.packet()? {
            return Ok(None);
        }
        // A type that occurs in only one of the frames is compared with an empty block.
        let none = [self.block(Default::default()), other.block(Default::default())];
        let mut pairs = BTreeMap::new();
        for (side, blocks) in [self.blocks()?, other.blocks()?].into_iter().enumerate() {
            for block in blocks {
                pairs.entry(block.name()).or_insert(none)[side] = block;
            }
        }
        (pairs.into_iter())
            .map(|(name, pair)| first_difference(pair[0].frame, name, pair.map(|it| it.values())))
            .find_map(Result::transpose)
            .transpose()
            .map_err(|error| self.file.in_frame(error))
    }

    fn block<'a>(&'a self, encoded: blocks::EncodedBlock<'a>) -> Block<'a> {
        let frame = self.frames().saturating_sub(1);
        Block {
            schema: self.schema(),
            #[cfg(feature = "runner")]
            fingerprint: self.fingerprint,
            limits: self.file.limits,
            frame,
            encoded,
        }
    }
}

impl<Rd: Read + Seek> Reader<Rd> {
    /// Moves forwards or backwards to just before `frame`. If the recording has no such frame, it moves
    /// to the start or the end, whichever is nearer. If the frame has a checkpoint, that checkpoint is
    /// the next entry.
    ///
    /// To get there, it reads on from the nearest checkpoint that the file's index leads to, or else from
    /// the current entry or from the start.
    ///
    /// # Errors
    ///
    /// If the reader fails, or the recording is truncated or corrupt on the way.
    pub fn seek_frame(&mut self, frame: u64) -> Result<(), RecordingError> {
        self.file.seek_frame(frame)
    }

    /// Reads the last checkpoint at or before `frame`, as [`Replay::seek`](crate::Replay::seek) does. If
    /// there is no such checkpoint, it moves to the start and returns `None`.
    ///
    /// # Errors
    ///
    /// If the reader fails.
    pub fn seek_checkpoint(&mut self, frame: u64) -> Result<Option<Checkpoint>, RecordingError> {
        self.file.seek_checkpoint(frame)
    }

    /// Moves straight to a bookmark, whatever the file's format version. The bookmark may come from
    /// another reader of the same file, such as one that scans the file on another thread.
    ///
    /// # Come back to any frame
    ///
    /// ```
    /// # use event_core::{Recorder, inspect::Reader};
    /// # event_core::events!(<>);
    /// # let mut recorder = Recorder::new(Vec::new())?;
    /// # (0..1000).try_for_each(|_| recorder.record(&Events::new()))?;
    /// # let file = std::io::Cursor::new(recorder.finish()?);
    /// let mut reader = Reader::new(file)?;
    /// let mut bookmarks = vec![reader.bookmark()];
    /// while reader.next_entry()?.is_some() {
    ///     if reader.frames() % 256 == 0 {
    ///         bookmarks.push(reader.bookmark());
    ///     }
    /// }
    ///
    /// let before = bookmarks.partition_point(|bookmark| bookmark.frame() <= 600);
    /// reader.go_to(bookmarks[before - 1])?;
    /// reader.seek_frame(600)?; // reads 88 frames
    /// assert_eq!(reader.frames(), 600);
    /// # Ok::<(), event_core::RecordingError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the reader fails.
    pub fn go_to(&mut self, bookmark: Bookmark) -> Result<(), RecordingError> {
        Ok(self.file.go_to(bookmark)?)
    }
}

impl<Rd> Debug for Reader<Rd> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Reader").field("frames", &self.frames()).finish_non_exhaustive()
    }
}
