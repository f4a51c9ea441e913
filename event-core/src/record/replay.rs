use alloc::collections::BTreeMap;
use core::fmt::{self, Debug, Formatter};
use core::mem;
use std::io::{Read, Seek};

use super::error::RecordingError;
use super::feed::{check_no_checkpoint_needed, feed_frame};
use super::file::{Checkpoint, FileReader, RecordKind};
use super::verifier::Verifier;
use crate::catalog::SerdeRegistry;
use crate::encoding::error::{CodecError, Step};
use crate::encoding::limits::Limits;
use crate::frames::FrameCodec;
use crate::frames::routes::{Routes, find_routes};
use crate::registry::Registry;
use crate::schema::Schema;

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
    codec: FrameCodec<R>,
    file: FileReader<Rd>,
    routes: Box<Routes>,
    skipped: u64,
    verifier: Verifier<R>,
    /// Whether the game has been given a checkpoint since the replay was last at its start.
    has_checkpoint: bool,
    /// Whether no frame was fed since the last checkpoint, so that all pending events are the checkpoint's.
    is_just_restored: bool,
}

impl<R: SerdeRegistry, Rd: Read> Replay<R, Rd> {
    /// Opens a recording of any format.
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
        let (codec, file) =
            (FrameCodec::<R>::new(Limits::FOR_RECORDINGS)?, FileReader::open(reader)?);
        let routes = find_routes(&file.header.schema, codec.schema(), &|_| true, skips_unknown)
            .map_err(RecordingError::Incompatible)?;
        let verifier = Verifier::new(&codec, &routes);
        Ok(Self {
            codec,
            file,
            routes,
            skipped: 0,
            verifier,
            has_checkpoint: false,
            is_just_restored: false,
        })
    }
}

impl<R: Registry, Rd: Read> Replay<R, Rd> {
    /// Changes the limits on a frame.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        let limits = limits.or(Limits::FOR_RECORDINGS);
        (self.codec.limits, self.file.limits) = (limits, limits);
        self
    }

    /// The named values that the recording was started with.
    #[must_use]
    pub fn metadata(&self) -> &BTreeMap<String, String> {
        &self.file.header.metadata
    }

    /// The schema of the build that wrote the recording.
    #[must_use]
    pub fn schema(&self) -> &Schema {
        &self.file.header.schema
    }

    /// The number of the next frame. It starts at 0, or later in the file of a
    /// [`FlightRecorder`](crate::FlightRecorder).
    #[must_use]
    pub fn frames(&self) -> u64 {
        self.file.frames()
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
    /// If the recording is truncated or corrupt here, the recorder refused this frame, it cannot
    /// be decoded, or a queue has no room for all of its events. None of them are sent then. After
    /// the last three, as after a panic in `Deserialize`, the next call reads the next frame.
    ///
    /// Right after a checkpoint, it is an error if its registry has pending events, since the frame
    /// has them too. At the end it reads on, and it is an error if a second recording follows.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn feed_all(&mut self, events: &mut R) -> Result<bool, RecordingError> {
        self.feed(events, false)
    }

    /// Like [`feed_all`](Self::feed_all), for the events marked `#[event(input)]` alone. In the file
    /// of a `Runner`, the inputs are what entered through its `inputs`, whatever their mark.
    ///
    /// # Errors
    ///
    /// As for `feed_all`. Also if an input is pending already, or if the recording
    /// [starts in mid-game](RecordingError::StartsInMidGame) and the game has taken no checkpoint.
    /// The next call then reads the same frame.
    ///
    /// [`CheckpointNeeded`](RecordingError::CheckpointNeeded) if the recorded game jumped before this
    /// frame, and [`checkpoint`](Self::checkpoint) was not called there.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn feed_inputs(&mut self, events: &mut R) -> Result<bool, RecordingError> {
        let first_frame = self.file.header.first_frame;
        if first_frame > 0 && !self.has_checkpoint {
            return Err(RecordingError::StartsInMidGame { frame: first_frame });
        }
        self.feed(events, true)
    }

    /// Passes over frames without decoding them, and returns how many: fewer only at a clean end.
    ///
    /// # Errors
    ///
    /// If the recording is truncated or corrupt on the way.
    pub fn skip_frames(&mut self, frames: u64) -> Result<u64, RecordingError> {
        self.file.skip_frames(frames)
    }

    /// Reads the checkpoint that stands before the next frame, if there is one; of several, the
    /// last. The other calls pass over checkpoints.
    ///
    /// Restore it only where the recorded game jumped, as at its start or at a loaded save. Restoring
    /// one that the game reached by playing would hide what a changed rule did up to there.
    ///
    /// # Errors
    ///
    /// If the checkpoint is truncated or corrupt.
    pub fn checkpoint(&mut self) -> Result<Option<Checkpoint>, RecordingError> {
        let checkpoint = self.file.checkpoint()?;
        if checkpoint.is_some() {
            (self.has_checkpoint, self.is_just_restored) = (true, true);
        }
        Ok(checkpoint)
    }

    /// Compares the readable events with the frame fed last. Call it where the recording game
    /// called `record`. Types that only one of the two builds has are not compared, hash maps
    /// and sets have no order, and all NaNs are one value. A frame whose tick never ended passes.
    ///
    /// # Errors
    ///
    /// [`Mismatch`](RecordingError::Mismatch) names the first event and field that differ. It is
    /// also an error if a recorded type was drained since the swap or, except in format 1, if the
    /// frame does not follow the one verified just before it.
    pub fn verify(&mut self, events: &R) -> Result<(), RecordingError> {
        self.verifier.verify(&mut self.codec, &self.routes, &self.file, events)
    }

    #[cfg_attr(feature = "trace", track_caller)]
    fn feed(&mut self, events: &mut R, only_inputs: bool) -> Result<bool, RecordingError> {
        if let Some(name) = self.pending_twice(events, only_inputs)
            && self.could_repeat(only_inputs)?
        {
            return Err(RecordingError::Frame {
                frame: self.frames(),
                error: already_pending(name),
            });
        }
        let is_restored = mem::take(&mut self.is_just_restored);
        if !self.file.next_frame()? {
            return self.file.check_alone().map(|()| false);
        }
        if only_inputs && !is_restored {
            check_no_checkpoint_needed(&self.codec, &self.routes, &self.file, events)?;
        }
        let skipped = feed_frame(&mut self.codec, &self.routes, &self.file, only_inputs, events)?;
        self.skipped = self.skipped.saturating_add(skipped);
        Ok(true)
    }

    /// Whether a frame follows, and holds the events that were pending before it. A runner's inputs
    /// do not.
    fn could_repeat(&mut self, only_inputs: bool) -> Result<bool, RecordingError> {
        self.file.checkpoint()?;
        Ok(match self.file.next_kind()? {
            Some(RecordKind::End) => false,
            Some(RecordKind::Inputs) => !only_inputs,
            _ => true,
        })
    }

    /// A type whose pending events the next frame would repeat. A viewer may feed several frames
    /// before a swap, so its events are suspect only if they came with a checkpoint.
    fn pending_twice(&self, events: &R, only_inputs: bool) -> Option<&'static str> {
        let recorded = self.routes.iter().flatten().map(|route| self.codec.table[route.index]);
        let mut suspects = recorded.filter(|event| {
            if only_inputs { event.listing().input } else { self.is_just_restored }
        });
        suspects.find(|event| event.state(events).pending > 0).map(|event| event.listing().name)
    }
}

impl<R: Registry, Rd: Read + Seek> Replay<R, Rd> {
    /// Moves to the last checkpoint at or before `frame`, forwards or backwards, and returns it.
    /// Restore its state, and simulate from there to the frame that you want.
    ///
    /// With no such checkpoint, as always in format 1, it moves to the start of the recording and
    /// returns `None`.
    ///
    /// A finished file is searched by its index. One that is cut or damaged is read from the start
    /// if it must be, and then gives the last checkpoint before the damage. A replay that
    /// [stopped](RecordingError::Stopped) can seek, and go on.
    ///
    /// # Start near the end
    ///
    /// ```
    /// # use event_core::{Recorder, Replay, prelude::*};
    /// # events!(<>);
    /// let mut recorder = Recorder::<Events, _>::seekable(Vec::new(), &[])?;
    /// for frame in 0..1000_u32 {
    ///     if frame % 300 == 0 {
    ///         recorder.checkpoint(format!("the world at {frame}").as_bytes())?;
    ///     }
    ///     recorder.record(&Events::new())?;
    /// }
    ///
    /// let mut replay = Replay::<Events, _>::new(std::io::Cursor::new(recorder.finish()?))?;
    /// let checkpoint = replay.seek(950)?.unwrap();
    /// assert_eq!(checkpoint.state, b"the world at 900");
    /// assert_eq!(replay.frames(), 900);
    /// # Ok::<(), event_core::RecordingError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the reader fails.
    pub fn seek(&mut self, frame: u64) -> Result<Option<Checkpoint>, RecordingError> {
        self.verifier.restart();
        let checkpoint = self.file.seek_checkpoint(frame)?;
        (self.has_checkpoint, self.is_just_restored) = (checkpoint.is_some(), checkpoint.is_some());
        Ok(checkpoint)
    }
}

#[cold]
fn already_pending(name: &str) -> CodecError {
    let message = "some are pending already, and would come on top of the frame's own; send no inputs \
                   during a replay, swap after each frame that is fed, and if they came with a \
                   checkpoint, `clear` their queue, since the frame has them too";
    CodecError::invalid(message).within(Step::Event(name))
}

impl<R: Registry, Rd> Debug for Replay<R, Rd> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Replay")
            .field("frames", &self.file.frames())
            .finish_non_exhaustive()
    }
}
