use alloc::collections::BTreeMap;
use core::fmt::{self, Debug, Formatter};
use std::io::Read;

use super::difference::first_difference;
use super::file::FrameReader;
use super::value::ValueReader;
use crate::encoding::encoder::Encoder;
use crate::encoding::error::Step;
use crate::encoding::limits::Budget;
use crate::packet::Route;
use crate::packet::blocks::{Block, blocks};
use crate::schema::ChangeKind;
use crate::{Codec, CodecError, Limits, Mismatch, RecordingError, Registry, Schema, SerdeRegistry};

/// Reads a recording, frame by frame, and sends its events. Older versions of events migrate.
///
/// A viewer uses [`feed_all`](Self::feed_all). A running simulation uses
/// [`feed_inputs`](Self::feed_inputs), and [`verify`](Self::verify) to learn whether it still does
/// what it did. The reader is buffered here, and memory does not grow with the recording.
///
/// ```
/// # use event_core::{Recorder, Replay, prelude::*};
/// # events!(<>);
/// # fn simulate(_: &mut Events) {}
/// # let file = Recorder::<Events, _>::new(Vec::new())?.finish()?;
/// let mut events = Events::new();
/// let mut replay = Replay::<Events, _>::new(file.as_slice())?;
/// while replay.feed_inputs(&mut events)? {
///     events.swap_buffers();
///     replay.verify(&events)?;
///     simulate(&mut events);
/// }
/// # Ok::<(), event_core::RecordingError>(())
/// ```
pub struct Replay<R: Registry, Rd> {
    codec: Codec<R>,
    file: FrameReader<Rd>,
    /// For each event of the recording, its place in this build.
    routes: Vec<Option<Route>>,
    skipped: u64,
    /// The bytes that `verify` compares.
    actual: Vec<u8>,
}

impl<R: SerdeRegistry, Rd: Read> Replay<R, Rd> {
    /// Opens a recording.
    ///
    /// # Errors
    ///
    /// If the header cannot be read, or with the compatibility report if this build's events
    /// cannot read the recording's.
    pub fn new(reader: Rd) -> Result<Self, RecordingError> {
        Self::open(reader, false)
    }

    /// Opens a recording that may hold events that this build lacks. They are passed over and
    /// counted in [`skipped`](Self::skipped).
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), but for those events.
    pub fn skipping_unknown(reader: Rd) -> Result<Self, RecordingError> {
        Self::open(reader, true)
    }

    fn open(reader: Rd, skips_unknown: bool) -> Result<Self, RecordingError> {
        let (codec, file) = (Codec::<R>::new()?, FrameReader::open(reader)?);
        // The frames hold only the versions that were current, so the older ones cannot matter.
        let mut recorded = file.schema.clone();
        recorded.events.iter_mut().for_each(|event| event.migrates_from.clear());
        let mut changes = codec.schema().changes_from(&recorded);
        changes.0.retain(|change| {
            change.breaks_recordings()
                && !(skips_unknown && change.kind == ChangeKind::EventRemoved)
        });
        if !changes.is_empty() {
            return Err(RecordingError::Incompatible(changes));
        }
        let routes = (recorded.events.iter())
            .map(|event| {
                Some(Route { index: codec.schema().position(&event.name)?, version: event.version })
            })
            .collect();
        Ok(Self { codec, file, routes, skipped: 0, actual: Vec::new() })
    }
}

impl<R: Registry, Rd: Read> Replay<R, Rd> {
    /// Changes the limits on a frame.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        (self.codec.limits, self.file.limits) = (limits, limits);
        self
    }

    /// The named values that the recording was started with.
    #[must_use]
    pub fn metadata(&self) -> &BTreeMap<String, String> {
        &self.file.metadata
    }

    /// The schema of the build that wrote the recording.
    #[must_use]
    pub fn schema(&self) -> &Schema {
        &self.file.schema
    }

    /// How many frames were fed or passed over, which is the number of the next one.
    #[must_use]
    pub fn frames(&self) -> u64 {
        self.file.frames
    }

    /// How many events of the frames fed so far were of types that this build lacks.
    #[must_use]
    pub fn skipped(&self) -> u64 {
        self.skipped
    }

    /// Sends all events of the next frame, without merging them again, or returns `false` at a
    /// clean end. The game's own swap makes them readable.
    ///
    /// # Errors
    ///
    /// If the recording is truncated or corrupt here, or the frame cannot be decoded. None of its
    /// events are sent then.
    pub fn feed_all(&mut self, events: &mut R) -> Result<bool, RecordingError> {
        self.feed(events, false)
    }

    /// Like [`feed_all`](Self::feed_all), for the events marked `#[event(input)]` alone.
    ///
    /// # Errors
    ///
    /// As for `feed_all`.
    pub fn feed_inputs(&mut self, events: &mut R) -> Result<bool, RecordingError> {
        self.feed(events, true)
    }

    /// Passes over frames without decoding them, and returns how many: fewer only at a clean end.
    ///
    /// # Errors
    ///
    /// If the recording is truncated or corrupt on the way.
    pub fn skip_frames(&mut self, frames: u64) -> Result<u64, RecordingError> {
        let mut passed = 0;
        while passed < frames && self.file.advance()? {
            passed += 1;
        }
        Ok(passed)
    }

    /// Compares the readable events with the frame fed last. Call it where the recording game
    /// called `record`. Types that only one of the two builds has are not compared.
    ///
    /// # Errors
    ///
    /// [`Mismatch`](RecordingError::Mismatch) names the first event and field that differ. It is
    /// also an error if a recorded type was drained since the swap.
    pub fn verify(&mut self, events: &R) -> Result<(), RecordingError> {
        let packet = self.file.packet().ok_or(RecordingError::NothingToVerify)?;
        let mut encoder = Encoder::new(core::mem::take(&mut self.actual), self.codec.limits);
        let compared = compare(&mut self.codec, &self.routes, packet, events, &mut encoder);
        self.actual = encoder.output;
        match compared.map_err(|error| self.file.in_frame(error))? {
            Some(mismatch) => {
                let frame = self.file.frames - 1;
                Err(RecordingError::Mismatch(Box::new(Mismatch { frame, ..mismatch })))
            }
            None => Ok(()),
        }
    }

    fn feed(&mut self, events: &mut R, only_inputs: bool) -> Result<bool, RecordingError> {
        self.file.advance()?;
        let Some(packet) = self.file.packet() else { return Ok(false) };
        let mut skipped = self.skipped;
        let staged = self.codec.stage(packet, self.routes.len(), |table, index, count| {
            if self.routes[index].is_none() {
                skipped = skipped.saturating_add(count as u64);
            }
            self.routes[index].filter(|route| !only_inputs || table[route.index].entry().input)
        });
        staged.map_err(|error| self.file.in_frame(error))?;
        self.skipped = skipped;
        self.codec.commit(events);
        Ok(true)
    }
}

/// Compares bytes, and decodes them only to migrate them or to say where they differ.
fn compare<R: Registry>(
    codec: &mut Codec<R>,
    routes: &[Option<Route>],
    packet: &[u8],
    events: &R,
    encoder: &mut Encoder,
) -> Result<Option<Mismatch>, CodecError> {
    let mut blocks = blocks(packet, routes.len())?.into_iter().peekable();
    let mut budget = Budget::new(codec.limits);
    for (index, route) in routes.iter().enumerate() {
        let mut recorded = blocks.next_if(|block| block.index == index).unwrap_or_default();
        let Some(route) = *route else { continue };
        let event = codec.table[route.index];
        let name = event.entry().name;
        let at_event = |error: CodecError| error.within(Step::Event(name));

        let migrated;
        if route.version != event.version() && recorded.count > 0 {
            migrated = codec.migrate(recorded, route, &mut budget).map_err(at_event)?;
            recorded.payload = &migrated;
        }
        encoder.output.clear();
        let count = event.encode(events, encoder).map_err(at_event)?;
        if (count, encoder.output.as_slice()) != (recorded.count, recorded.payload) {
            let actual = Block { index: route.index, count, payload: &encoder.output };
            let recorded = Block { index: route.index, ..recorded };
            let [mut left, mut right] =
                [(); 2].map(|()| ValueReader::new(codec.schema(), codec.limits));
            if let Some(difference) =
                first_difference(name, left.events(recorded), right.events(actual))?
            {
                return Ok(Some(Mismatch::new(0, name, difference)));
            }
        }
    }
    Ok(None)
}

impl<R: Registry, Rd> Debug for Replay<R, Rd> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Replay").field("frames", &self.file.frames).finish_non_exhaustive()
    }
}
